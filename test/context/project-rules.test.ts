import assert from 'node:assert/strict';
import { symlink } from 'node:fs/promises';
import { chatOn, warningsOf } from '../support/chat.js';
import { call } from '../support/scripted-server.js';

describe('project rules', () => {
  const names = ['AGENTS.md', '.github/copilot-instructions.md', '.clinerules', 'CLAUDE.md'];

  for (const [at, name] of names.entries()) {
    it(`follows ${name} where no file before it exists`, async () => {
      const files = Object.fromEntries(names.slice(at).map((each) => [each, `Rule {of} ${each}!`]));
      const project = await chatOn(['Ok'], files);
      await project.say('Go');
      assert.deepEqual(project.server.requests[0].text.match(/Rule \{of\} .*!/g), [`Rule {of} ${name}!`]);
    });
  }

  it("adds a folder's rules once, when a file in it is first touched", async () => {
    const read = (path) => call('read_file', { path });
    const project = await chatOn([read('top.txt'), read('api/a.txt'), read('api/b.txt'), 'Ok'], {
      'top.txt': 't',
      'api/a.txt': 'a',
      'api/b.txt': 'b',
      'api/AGENTS.md': 'Use snake case.',
    });
    await project.say('Go');
    const counts = project.server.requests.map(({ text }) => text.split('Use snake case.').length - 1);
    assert.deepEqual(counts, [0, 0, 1, 1]);
  });

  it('sends no secret that a rules file links to', async () => {
    const project = await chatOn(['Ok'], { '.env': 'KEY=hunter2' });
    await symlink('.env', project.path('AGENTS.md'));
    await project.say('Go');
    assert.doesNotMatch(project.server.requests[0].text, /hunter2/);
    assert.match(warningsOf(project.chat)[0], /AGENTS\.md were skipped/);
  });
});
