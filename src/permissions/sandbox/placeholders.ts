import { lstatSync, mkdirSync, rmdirSync } from 'node:fs';
import path from 'node:path';
import { CONTROL_FOLDERS } from '../places.js';

const NAMES = [...CONTROL_FOLDERS, 'AGENTS.md'];

// Shared by all chats of the process: to remove a placeholder is to unmount it in every sandbox.
const holders = new Map<string, number>();

/**
 * A mount can protect only what exists. So while sandboxed commands run, an empty folder stands in for each protected
 * name that a root lacks. Git does not see empty folders.
 */
export function holdMissingNames(roots: string[]): { paths: string[]; release(): void } {
  const wanted = roots.flatMap((root) => NAMES.map((name) => path.join(root, name)));
  const paths = wanted.filter((folder) => holders.has(folder) || makePlaceholder(folder));
  for (const folder of paths) holders.set(folder, (holders.get(folder) ?? 0) + 1);
  return { paths, release: () => paths.forEach(letGo) };
}

function makePlaceholder(folder: string): boolean {
  if (lstatSync(folder, { throwIfNoEntry: false })) return false;
  mkdirSync(folder);
  return true;
}

function letGo(folder: string): void {
  const left = (holders.get(folder) ?? 1) - 1;
  if (left > 0) return void holders.set(folder, left);
  holders.delete(folder);
  try {
    rmdirSync(folder);
  } catch {
    // The user has put something in it since, or removed it.
  }
}
