import assert from 'node:assert/strict';
import type { Editor } from '../../support/editor.js';
import { eventually } from '../../support/eventually.js';
import { call } from '../../support/scripted-server.js';
import { treeOf } from '../../support/workspace.js';
import { button, finished, turn } from '../sidebar/steps.js';
import { replace, typeInto } from './edits.js';

export function undo(editor: Editor): void {
  let original: Record<string, string>;
  const isOriginal = (): Promise<void> => eventually(() => assert.deepEqual(treeOf(editor.folder), original));
  const restore = async (what: string): Promise<void> => {
    await button(editor, 'Go back to before this').click();
    await button(editor, `Restore ${what}`).click();
  };

  beforeEach(async () => {
    await editor.write({ 'edited.txt': 'old\n', 'removed.txt': 'removed by a command\n' });
    original = treeOf(editor.folder);
    const command = 'rm removed.txt && echo made by $$ > made.txt';
    editor.script(replace('edited.txt', 'old', 'new'), call('shell', { command }), 'Changed three.');
    await editor.ask('Change things');
    await button(editor, 'Accept edit').click();
    await editor.answer('Allow once');
    await finished(editor);
  });

  it('restores what an edit and a command changed, and keeps the conversation', async () => {
    await restore('files');
    await editor.sees('Restored 3 files');
    await isOriginal();
    await editor.sees('Changed three.');
  });

  it('reviews all changes, and reverts one file at a time', async () => {
    const changes = editor.page.locator('.multiDiffEditor');
    await button(editor, 'Review all changes').click();
    for (const text of ['new', 'removed by a command', 'made by'])
      await changes.getByText(text).first().waitFor();
    await editor.titleButton('Revert a changed file');
    await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: 'removed.txt' }).click();
    await editor.sees('2 files changed');
    assert.deepEqual(
      [await editor.text('removed.txt'), await editor.text('edited.txt')],
      ['removed by a command\n', 'new\n'],
    );
    await changes.getByText('removed.txt').first().waitFor({ state: 'hidden' });
    await button(editor, 'Revert made.txt').click();
    await editor.sees('1 file changed');
    await button(editor, 'Revert edited.txt').click();
    await isOriginal();
  });

  it("asks before restoring both discards the user's unsaved text", async () => {
    await typeInto(editor, 'edited.txt', 'mine ');
    await restore('both');
    assert.match(await editor.answer('Cancel'), /Discard your own later edits[^]*edited\.txt/);
    await editor.sees('Nothing was restored');
    assert.equal(await editor.text('edited.txt'), 'new\n');

    await restore('both');
    await editor.answer('Discard and restore');
    await isOriginal();
    await editor.sidebar.getByText('Changed three.').waitFor({ state: 'hidden' });
    await button(editor, 'Undo').click();
    await eventually(async () => assert.equal(await editor.text('edited.txt'), 'mine new\n'));
  });

  it('restores the conversation alone, and still lists the changed files', async () => {
    const changed = treeOf(editor.folder);
    await restore('conversation');
    await editor.sidebar.getByText('Changed three.').waitFor({ state: 'hidden' });
    await turn(editor, 'Start afresh', 'Afresh.');
    assert.doesNotMatch(editor.requests[0]!.text, /Change things|Changed three/);
    assert.deepEqual(treeOf(editor.folder), changed);
    await editor.sees('3 files changed');
  });
}
