import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';

/** The editor's own ripgrep, or the one that ships with Tiller if this version keeps it elsewhere. */
export async function findRipgrep(): Promise<string> {
  const program = process.platform === 'win32' ? 'rg.exe' : 'rg';
  const editors = ['node_modules', 'node_modules.asar.unpacked']
    .map((modules) => path.join(vscode.env.appRoot, modules, '@vscode', 'ripgrep', 'bin', program))
    .find((file) => existsSync(file));
  return editors ?? (await import('@vscode/ripgrep')).rgPath;
}
