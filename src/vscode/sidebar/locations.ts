import path from 'node:path';
import * as vscode from 'vscode';
import type { FileLocation } from '../../protocol/views.js';
import type { Host } from '../../workspace/host.js';

/** Finds what a path in the chat names. With several roots it may start with a root's name. */
export async function locate(
  host: Host,
  name: string,
): Promise<{ uri: vscode.Uri; folder: boolean } | undefined> {
  // Even a look at a network share would send it the user's Windows credentials.
  if (/^[\\/]{2}/.test(name) && !host.roots().some((root) => name.startsWith(root))) return undefined;
  const [first, ...rest] = name.split(/[\\/]/);
  const candidates = path.isAbsolute(name)
    ? [name]
    : host
        .roots()
        .flatMap((root) => [
          path.join(root, name),
          ...(path.basename(root) === first ? [path.join(root, ...rest)] : []),
        ]);
  for (const candidate of candidates) {
    const stat = await host.files.stat(candidate).catch(() => undefined);
    if (stat) return { uri: vscode.Uri.file(candidate), folder: stat.type === 'directory' };
  }
  return undefined;
}

export async function existingPaths(host: Host, paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((name) => locate(host, name)));
  return paths.filter((_, index) => found[index]);
}

export async function openLocation(host: Host, { path: name, line }: FileLocation): Promise<void> {
  const found = await locate(host, name);
  if (!found) throw new Error(vscode.l10n.t('{0} was not found. It may have been moved or deleted.', name));
  if (found.folder) return vscode.commands.executeCommand('revealInExplorer', found.uri);
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand('vscode.open', found.uri, { selection });
}
