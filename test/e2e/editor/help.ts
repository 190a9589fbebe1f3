import assert from 'node:assert/strict';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Editor } from '../../support/editor.js';
import { eventually } from '../../support/eventually.js';
import { call } from '../../support/scripted-server.js';
import { turn } from '../sidebar/steps.js';

export function help(editor: Editor): void {
  it('has a handler for every command of the manifest', async () => {
    const missing = await editor.evaluate(async ({ commands, extensions }) => {
      const registered = await commands.getCommands();
      const listed: { command: string }[] =
        extensions.getExtension('tiller.tiller')!.packageJSON.contributes.commands;
      return listed.filter(({ command }) => !registered.includes(command));
    });
    assert.deepEqual(missing, []);
  });

  it('walks a new user to the chat', async () => {
    // A narrow walkthrough hides its pictures.
    await editor.command('workbench.action.closeSidebar');
    await editor.palette('Tiller: Get started');
    const walkthrough = editor.page.locator('.gettingStartedSlideDetails');
    await walkthrough.getByText('Review its edits').click();
    const picture = walkthrough.getByRole('img', { name: 'A proposed edit' });
    await eventually(async () =>
      assert.ok(await picture.evaluate((it: HTMLImageElement) => it.naturalWidth)),
    );
    await walkthrough.getByText('Give it a task').click();
    const media = editor.page.frameLocator('iframe.webview:not([src*="webviewView"])');
    await media.frameLocator('#active-frame').getByText('Try one of these').waitFor();
    await editor.screenshot('walkthrough');
    await walkthrough.getByRole('button', { name: 'Open the chat', exact: true }).click();
    await editor.composer.waitFor();
  });

  it('logs failures, without the secrets in them', async () => {
    const secret = 'team-pass-4711';
    await editor.set('tiller.models', [editor.model.profile({ headers: { 'x-team': secret } })]);
    const overloaded = { fault: 503, raw: JSON.stringify({ error: { message: `No room for ${secret}` } }) };
    await turn(editor, 'Read it', 'It is gone.', overloaded, call('read_file', { path: `${secret}.txt` }));
    await editor.palette('Tiller: Show log');
    await editor.page.locator('.output-view').getByText('read_file').first().waitFor();

    const logs = path.join(editor.userData, 'logs');
    const file = (await readdir(logs, { recursive: true })).find((name) => name.endsWith('Tiller.log'))!;
    const log = await readFile(path.join(logs, file), 'utf8');
    assert.match(log, /Model request: .*No room for/);
    assert.match(log, /read_file: .*\[secret\]\.txt/);
    assert.ok(!log.includes(secret), log);
  });
}
