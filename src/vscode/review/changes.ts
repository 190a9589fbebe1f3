import * as vscode from 'vscode';
import type { Chat } from '../../chat/api.js';
import type { Drafts } from './drafts.js';
import { closeTabs, isTitled, showDiff, showDiffs, type Comparison } from './tabs.js';

export function changesTitle(): string {
  return vscode.l10n.t('Changes in this chat');
}

export async function showChanges(chat: Chat, file: string | undefined, drafts: Drafts): Promise<void> {
  if (file !== undefined) {
    const title = vscode.l10n.t('{0} (changes in this chat)', vscode.workspace.asRelativePath(file));
    return showDiff(await compare(chat, file, drafts), title, { preview: true });
  }
  await closeTabs((tab) => isTitled(tab, changesTitle()));
  const { changedFiles } = chat.status();
  if (changedFiles.length === 0) {
    void vscode.window.showInformationMessage(vscode.l10n.t('This chat has no changes to review.'));
    return;
  }
  await showDiffs(await Promise.all(changedFiles.map((path) => compare(chat, path, drafts))), changesTitle());
}

async function compare(chat: Chat, path: string, drafts: Drafts): Promise<Comparison> {
  const left = drafts.add(path, await chat.originalText(path));
  return { path, left, right: vscode.Uri.file(path) };
}
