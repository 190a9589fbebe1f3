import assert from 'node:assert/strict';
import { chatOn, itemsOf, warningsOf } from '../support/chat.js';
import { call } from '../support/scripted-server.js';

const REQUEST = 'Read every part, and never touch 第三章 of the "manual".';
const isSummary = ({ toolNames }) => toolNames.length === 0;

/** A model that reads one file a step, on a server with an 8k window. */
async function longRun(
  steps: number,
  { summary = 'I read some parts.', line = 'A line of the part', profile = {} } = {},
) {
  const text = (at) => `${line} ${at}\n`.repeat(10 + ((at * 37) % 120));
  const files = Object.fromEntries(Array.from({ length: steps }, (_, at) => [`${at}.txt`, text(at)]));
  let step = 0;
  const project = await chatOn(
    (request) => {
      if (isSummary(request)) return summary;
      return step < steps ? call('read_file', { path: `${step++}.txt` }, 'On to the next part.') : 'Done';
    },
    files,
    { contextWindow: 8192, profile, settings: { maxIterations: 400 } },
  );
  const outcome = await project.say(REQUEST);
  assert.equal(outcome.answer, 'Done', outcome.error);
  const { requests } = project.server;
  assert.ok(requests.every(({ text }) => text.includes(REQUEST)));
  const compactions = itemsOf('notice', project.chat).filter(({ notice }) => notice.type === 'compacted');
  return {
    project,
    requests,
    compactions: compactions.length,
    refused: requests.filter(({ refused }) => refused),
  };
}

describe('compaction', () => {
  it('carries 300 steps through an 8k window, with the request word for word and the log whole', async () => {
    const { project, requests, compactions, refused } = await longRun(300);
    assert.equal(refused.length, 0);
    const summaries = requests.filter(isSummary).length;
    assert.ok(summaries > 0 && summaries <= 30, `${summaries} summaries`);
    assert.ok(compactions <= 100, `${compactions} compactions`);
    assert.equal(itemsOf('tool', await project.reopen()).length, 300);
  });

  it('does the same with Chinese text', async () => {
    assert.equal((await longRun(60, { line: '这是文件里的一行文字' })).refused.length, 0);
  });

  it('learns from an overflow that the window is smaller than configured', async () => {
    const { refused } = await longRun(60, { profile: { contextWindow: 128_000 } });
    assert.ok(refused.length >= 1 && refused.length <= 2, `${refused.length} refused`);
  });

  for (const [kind, summary] of Object.entries({
    failed: { fault: 400 },
    empty: ' ',
    longer: 'word '.repeat(9000),
  })) {
    it(`discards a summary that is ${kind}, says so, and goes on`, async () => {
      const { project, requests } = await longRun(90, { summary });
      assert.match(warningsOf(project.chat)[0], /summary of earlier work failed/);
      assert.ok(requests.every(({ text }) => !text.includes('word word')));
    });
  }

  it('refuses one message that is larger than the window, and the chat goes on', async () => {
    const project = await chatOn(() => 'Hello', {}, { contextWindow: 8192 });
    assert.match((await project.say('many words '.repeat(9000))).error, /too large for the 8192-token/);
    assert.equal((await project.say('Hi')).answer, 'Hello');
  });

  it('compacts on request', async () => {
    const project = await chatOn(['A long answer. '.repeat(200), 'They said hello.', 'Ok']);
    await project.say('Hello');
    await project.chat.compact();
    await project.say('Next');
    const { text } = project.server.requests[2];
    assert.match(text, /They said hello\.[^]*Next$/);
    assert.doesNotMatch(text, /A long answer/);
  });
});

describe('large results', () => {
  it("keep a step to a quarter of the window, and can be read from the chat's storage without asking", async () => {
    const flood = {
      name: 'flood',
      description: 'Prints.',
      parameters: {},
      execute: () => Array.from({ length: 9000 }, (_, at) => `row ${at}`).join('\n'),
    };
    const project = await chatOn(
      [
        { calls: [{ name: 'flood' }, { name: 'flood' }] },
        ({ last }) => call('grep', { pattern: 'row 4500$', path: /are in (\S+)/.exec(last)[1] }),
        'Ok',
      ],
      {},
      { contextWindow: 8192 },
    );
    project.assistant.registerTool(flood);
    await project.say('Go');
    const [first, second, third] = project.server.requests;
    assert.ok(second.tokens - first.tokens <= 8192 / 4);
    assert.match(second.last, /^row 0\n[^]*row 8999$/);
    assert.match(third.last, /row 4500/);
    assert.deepEqual(project.approvals, []);
  });
});
