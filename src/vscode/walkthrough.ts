import * as vscode from 'vscode';
import { command } from './commands.js';
import type { Extension } from './feature.js';

/** VS Code opens the walkthrough by itself when Tiller is installed. The command brings it back. */
export function walkthroughCommands({ context }: Extension): vscode.Disposable[] {
  return [
    command('tiller.openWalkthrough', () =>
      vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`),
    ),
  ];
}
