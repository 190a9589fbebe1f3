import type * as Editor from './vscode/activate.js';

// VS Code 1.99 loads only CommonJS; the extension proper is ES modules, so that its parts load on first use.
let editor: typeof Editor | undefined;

export async function activate(
  ...args: Parameters<typeof Editor.activate>
): Promise<Awaited<ReturnType<typeof Editor.activate>>> {
  editor = await import('./vscode/activate.js');
  return editor.activate(...args);
}

export async function deactivate(): Promise<void> {
  await editor?.deactivate();
}
