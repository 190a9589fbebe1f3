import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import iconv from 'iconv-lite';
import type { Editor } from '../../support/editor.js';
import { call, type Reply } from '../../support/scripted-server.js';
import { button, finished } from '../sidebar/steps.js';

export function replace(path: string, old_text: string, new_text: string): Reply {
  return call('edit_file', { path, edits: [{ old_text, new_text }] });
}

/** Types at the start of a file, and does not save. */
export async function typeInto(editor: Editor, file: string, text: string): Promise<void> {
  await editor.open(file);
  await editor.page.locator('.editor-instance .view-lines').click();
  await editor.page.keyboard.press('Control+Home');
  await editor.page.keyboard.insertText(text);
  await editor.page.locator('.tab.active.dirty').waitFor();
}

export function edits(editor: Editor): void {
  it('shows a GBK file decoded, and changes only the bytes of the edit', async () => {
    const file = (value: string): Buffer =>
      iconv.encode(`# 计算总价\r\nname = "${value}"\n# 配置文件`, 'gbk');
    await editor.write({ 'gbk.py': file('old') });
    editor.script(replace('gbk.py', 'old', '北京'), 'Changed.');
    await editor.ask('Change the name');
    await editor.diff.getByText('# 计算总价').last().waitFor();
    await editor.titleButton('Accept');
    await finished(editor);
    assert.deepEqual(await readFile(editor.path('gbk.py')), file('北京'));

    await button(editor, 'Review all changes').click();
    await editor.page.locator('.multiDiffEditor').getByText('北京').waitFor();
  });

  it('brings a review back after a reload, and does not run the command before it again', async () => {
    await editor.write({ 'reload.txt': 'old\n' });
    const command = call('shell', { command: 'echo ran >> once.txt' });
    editor.script(command, replace('reload.txt', 'old', 'new'), 'Changed after all.');
    await editor.ask('Run, then change');
    await editor.answer('Allow once');
    await editor.diff.waitFor();
    await editor.reload();
    await editor.openSidebar();
    await button(editor, 'Resume').click();
    await editor.diff.locator('.editor.modified').getByText('new').waitFor();
    assert.equal(await editor.text('reload.txt'), 'old\n');
    await editor.titleButton('Accept');
    await editor.sees('Changed after all.');
    assert.deepEqual([await editor.text('reload.txt'), await editor.text('once.txt')], ['new\n', 'ran\n']);
    await editor.sees('2 files changed');
  });
}
