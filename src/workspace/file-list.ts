import path from 'node:path';
import picomatch from 'picomatch';
import type { Host } from './host.js';
import { ripgrep, WALK_ARGS } from './ripgrep.js';
import { isSecretPath } from './secret-paths.js';
import type { Files } from './types.js';

/**
 * Tests absolute paths under `folder`. A glob without a slash matches names at any depth; one with a slash starts
 * at the folder or at the workspace. ripgrep's own `--glob` is of no use here, as it overrides ignore files.
 */
export function globFilter(
  files: Files,
  folder: string,
  glob: string | undefined,
): (file: string) => boolean {
  if (!glob) return () => true;
  if (glob.startsWith('!')) {
    const excluded = globFilter(files, folder, glob.slice(1));
    return (file) => !excluded(file);
  }
  const pattern = forwardSlashes(glob).replace(/\/$/, '/**');
  const matches = picomatch(pattern, { dot: true, nocase: process.platform !== 'linux' });
  if (!pattern.includes('/')) return (file) => matches(path.basename(file));
  if (path.isAbsolute(glob)) return (file) => matches(forwardSlashes(file));
  const prefix = path.join(folder, path.sep);
  const shown = files.display(folder);
  return (file) => {
    const relative = forwardSlashes(file.slice(prefix.length));
    return matches(relative) || (shown !== '.' && matches(`${shown}/${relative}`));
  };
}

function forwardSlashes(file: string): string {
  return path.sep === '/' ? file : file.replaceAll('\\', '/');
}

/** What a search covers: the named file or folder, or else every root. */
export async function searchTargets(
  files: Files,
  named: string | undefined,
): Promise<{ path: string; isFolder: boolean }[]> {
  if (!named || named === '.') {
    if (files.roots.length === 0) throw new Error('No folder is open. Open one, or give an absolute path.');
    return files.roots.map((root) => ({ path: root, isFolder: true }));
  }
  const found = await files.stat(named);
  if (!found) throw new Error(`${files.display(named)} does not exist. Check the path with glob.`);
  if (found.type === 'other') throw new Error(`${files.display(named)} is neither a file nor a folder.`);
  return [{ path: files.resolve(named), isFolder: found.type === 'directory' }];
}

export async function listFiles(
  host: Host,
  files: Files,
  options: Parameters<Files['list']>[0],
): Promise<string[]> {
  const found = new Set<string>();
  for (const target of await searchTargets(files, options.path)) {
    const wanted = globFilter(files, target.isFolder ? target.path : path.dirname(target.path), options.glob);
    await ripgrep(host, {
      args: ['--files', '--null', ...WALK_ARGS, '--', target.path],
      separator: '\0',
      signal: options.signal,
      onRecord(file) {
        if (wanted(file) && !isSecretPath(file)) found.add(file);
      },
    });
  }
  return [...found].sort();
}
