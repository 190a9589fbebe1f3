/** Ten letters and digits. Ids tell records apart and guard nothing, so they need no `node:crypto` at start-up. */
export function newId(): string {
  return Array.from({ length: 10 }, () => Math.floor(Math.random() * 36).toString(36)).join('');
}
