/** Text files of 2 kB, in which each line names its file and its number. */
export function numberedFiles(count: number): Record<string, string> {
  const names = Array.from({ length: count }, (_, at) => `f${String(at).padStart(2, '0')}.txt`);
  const line = (name: string, at: number): string =>
    `${`${name} line ${at}: the quick brown fox jumps over the lazy dog`.padEnd(63, '.')}\n`;
  return Object.fromEntries(
    names.map((name) => [name, Array.from({ length: 32 }, (_, at) => line(name, at)).join('')]),
  );
}
