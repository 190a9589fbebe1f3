import assert from 'node:assert/strict';
import type { Editor } from '../../support/editor.js';
import { call } from '../../support/scripted-server.js';
import { clipboard } from '../sidebar/steps.js';

export function exampleExtension(editor: Editor): void {
  it('adds a tool that asks first, and a middleware that sees each reply', async () => {
    await editor.evaluate(async (api) => {
      await api.extensions.getExtension('example.tiller-example')!.activate();
    });
    const meter = editor.page.locator('.statusbar-item', { hasText: /\d+ tokens/ });
    const before = (await meter.count()) && parseInt(await meter.innerText());
    const usage = { input: 100, output: 10 };
    editor.script(
      { ...call('copy_to_clipboard', { text: 'wanted' }), usage },
      { ...call('copy_to_clipboard', { text: 'unwanted' }), usage },
      { text: 'One is copied.', usage },
    );
    await editor.ask('Copy both');
    assert.match(await editor.answer('Allow once'), /copy_to_clipboard[^]*wanted/);
    await editor.answer('Deny');
    await editor.sees('One is copied.');

    assert.ok(editor.requests[0]!.toolNames.includes('copy_to_clipboard'));
    assert.equal(editor.requests[1]!.last, 'Copied 6 characters.');
    assert.equal(await clipboard(editor), 'wanted');
    await meter.getByText(`${before + 330} tokens`).waitFor();
  });
}
