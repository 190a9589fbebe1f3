import assert from 'node:assert/strict';
import type { Editor } from '../../support/editor.js';
import { eventually } from '../../support/eventually.js';
import { button, finished, turn } from './steps.js';

export function history(editor: Editor): void {
  it('finds, renames, opens, exports and deletes an earlier chat', async () => {
    const rows = editor.sidebar.getByRole('list', { name: 'Chats' }).getByRole('listitem');
    const search = async (query: string, count: number): Promise<void> => {
      await editor.sidebar.getByRole('textbox', { name: 'Search chats' }).fill(query);
      await eventually(async () => assert.equal(await rows.count(), count));
    };
    await turn(editor, 'Name an animal', 'The quokka.');
    await editor.newChat();
    await turn(editor, 'Name a plant', 'The fern.');

    await editor.page.getByRole('button', { name: 'Chat history' }).click();
    await rows.nth(1).waitFor();
    await search('quokka', 1);
    await button(editor, 'Rename').click();
    await editor.sidebar.getByRole('textbox', { name: 'Title' }).fill('Marsupials');
    await editor.page.keyboard.press('Enter');
    await button(editor, 'Marsupials').click();
    await editor.sidebar.getByRole('log').getByText('The quokka.').waitFor();

    await editor.command('tiller.showHistory');
    await search('quokka', 1);
    await button(editor, 'Export as Markdown').click();
    const fileName = editor.page.locator('.quick-input-box input');
    await eventually(async () => assert.match(await fileName.inputValue(), /Marsupials\.md$/));
    await fileName.press('Enter');
    await eventually(async () =>
      assert.match(await editor.text('Marsupials.md'), /Name an animal.*The quokka\./s),
    );

    await button(editor, 'Delete').click();
    await editor.answer('Delete');
    await editor.sees('No chat matches.');
    await button(editor, 'Back to the chat').click();
    await editor.sees('What shall we work on?');
  });

  it('opens a long chat at its end, with all of it to scroll to', async () => {
    editor.script({ reasoning: 'Hm. '.repeat(70_000), text: 'The oldest answer.', chunkSize: 300_000 });
    await editor.ask('A long one');
    await finished(editor);
    await turn(editor, 'One more', 'The newest answer.');
    await editor.newChat();
    await editor.command('tiller.showHistory');
    await button(editor, 'A long one').click();
    await editor.sees('The newest answer.');
    await editor.sees('The oldest answer.');
  });
}
