import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { chatOn } from '../../support/chat.js';
import { projectWith } from '../../support/project.js';
import { call } from '../../support/scripted-server.js';

const read = call('read_file', { path: 'a.txt' });
const write = (content: string) => call('write_file', { path: 'a.txt', content });

describe('file tools in a run', () => {
  it('replace only a file that the model has read as it is now, also before a reload', async () => {
    const p = await chatOn([write('blind'), read, 'Read.'], { 'a.txt': 'first' });
    await p.say('Replace it');
    assert.match(p.server.requests[1]!.last, /have not read a\.txt/);

    await p.write('a.txt', "the user's");
    p.server.add(write('stale'), read, 'Read again.');
    await p.say('Replace it');
    assert.equal(await p.text('a.txt'), "the user's");

    await p.reopen();
    p.server.add(write('informed'), write('twice'), 'Replaced.');
    await p.say('Replace it');
    assert.equal(await p.text('a.txt'), 'twice');
  });

  it('write nothing of a file that the output limit cut off', async () => {
    const stump = { ...call('write_file', '{"path":"a.txt","content":"the first ha'), cutOff: true };
    const p = await chatOn([read, stump, 'Too long.'], { 'a.txt': 'whole' });
    await p.say('Replace it');
    assert.deepEqual([await p.text('a.txt'), p.reviews], ['whole', []]);
  });

  it('send a placeholder to review although edits are accepted', async () => {
    const code = 'const line = 1;\n'.repeat(400);
    const p = await chatOn(
      [read, write('// ... rest unchanged\n'), 'Left.'],
      { 'a.txt': code },
      { review: false },
    );
    p.chat.setAcceptsEdits(true);
    await p.say('Replace it');
    assert.deepEqual([await p.text('a.txt'), p.reviews.length], [code, 1]);
  });

  it('make no checkpoint when the turn only reads', async () => {
    const p = await chatOn([read, call('grep', { pattern: 'a' }), 'Read.', write('b'), 'Written.'], {
      'a.txt': 'a',
    });
    const stored = (): boolean =>
      readdirSync(p.home, { recursive: true }).some((file) => file.includes('checkpoints'));
    await p.say('Look');
    assert.equal(stored(), false);
    await p.say('Write');
    assert.equal(stored(), true);
  });
});

describe('several roots', () => {
  const files = { 'web/a.txt': 'needle', 'api/a.txt': 'needle', 'other/a.txt': 'needle' };

  it('are all searched, edited, run in and restored', async () => {
    const p = await projectWith(files, { roots: ['web', 'api'] });
    assert.equal(
      (await p.run('grep', { pattern: 'needle' })).text,
      'api/a.txt:1: needle\nweb/a.txt:1: needle',
    );
    await p.run('edit_file', { path: 'api/a.txt', edits: [{ old_text: 'needle', new_text: 'pin' }] });
    assert.equal(p.approvals.length, 0);
    await p.run('shell', { command: 'cp a.txt b.txt', cwd: 'api' });
    assert.deepEqual([await p.text('api/b.txt'), await p.text('web/a.txt')], ['pin', 'needle']);
    await p.chat.restore(p.chat.items.find(({ kind }) => kind === 'user')!.id, 'files');
    assert.deepEqual([readdirSync(p.path('api')), await p.text('api/a.txt')], [['a.txt'], 'needle']);
  });

  it("stay the chat's own when the window's folders change", async () => {
    const p = await projectWith(files, { roots: ['web', 'api'] });
    const listed = (await p.run('glob', { pattern: '*.txt' })).text;
    p.host.roots = () => [p.path('other'), p.path('api')];
    await p.reopen();
    assert.equal((await p.run('glob', { pattern: '*.txt' })).text, listed);
    p.host.roots = () => [p.path('other')];
    await assert.rejects(p.reopen(), /belongs to .*web/);
  });
});
