import type { Locator } from 'playwright-core';
import type { Editor } from './editor.js';

/** What a user does and sees during model set-up. */
export function setUpSteps(editor: Editor) {
  const box = (): Locator => editor.page.locator('.quick-input-box input');
  const steps = {
    box,
    row: (text: string | RegExp): Locator =>
      editor.page.locator('.quick-input-list .monaco-list-row:visible', { hasText: text }).first(),
    toast: (text: string | RegExp): Locator =>
      editor.page.locator('.notifications-toasts .notification-list-item', { hasText: text }).first(),
    /** Waits for a prompt, or for what was wrong with the last answer. */
    asked: (text: RegExp): Promise<void> =>
      editor.page.locator('.quick-input-message', { hasText: text }).waitFor(),
    /** Presses a button of the empty sidebar. */
    async choose(name: string): Promise<void> {
      await editor.openSidebar();
      await editor.sidebar.getByRole('button', { name, exact: true }).click();
    },
    pick: (text: string | RegExp): Promise<void> => steps.row(text).click(),
    async type(prompt: RegExp, text: string): Promise<void> {
      await steps.asked(prompt);
      await box().fill(text);
      await box().press('Enter');
    },
    stored: (): Promise<Record<string, unknown>[]> =>
      editor.evaluate(({ workspace }) => workspace.getConfiguration('tiller').get('models', [])),
  };
  return steps;
}
