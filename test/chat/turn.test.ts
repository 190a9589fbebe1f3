import assert from 'node:assert/strict';
import { projectWith } from '../support/project.js';
import { call, scriptedServer } from '../support/scripted-server.js';

describe('a turn', () => {
  it('reads, edits, runs a command and answers', async () => {
    const server = await scriptedServer([
      call('read_file', { path: 'a.txt' }, 'I will look first.'),
      call('edit_file', { path: 'a.txt', edits: [{ old_text: 'one', new_text: 'two' }] }),
      call('shell', { command: 'cat a.txt' }),
      call('final_answer', { answer: 'It says two now.' }),
    ]);
    const project = await projectWith({ 'a.txt': 'one\n' }, { settings: { models: [server.profile()] } });
    const outcome = await project.chat.send({ text: 'Change it' });
    assert.equal(outcome.answer, 'It says two now.');
  });
});
