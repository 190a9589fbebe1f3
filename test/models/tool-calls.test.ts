import assert from 'node:assert/strict';
import { answered, APIS, callsOf, connect, LOOKUP, user } from '../support/model.js';
import { call } from '../support/scripted-server.js';
import { delta, DONE } from '../support/wire-protocols.js';

/** Index, id, name and arguments. */
type Fragment = [number | undefined, string | undefined, string | undefined, unknown];
const _ = undefined;
const streamOf = (fragments: Fragment[]) => ({
  raw: [
    ...fragments.map(([index, id, name, args]) =>
      delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] }),
    ),
    DONE,
  ],
});

describe('fragments of tool calls', () => {
  const ONE = ['f {"a":1}'];
  const TWO = ['f {"a":1}', 'f {"a":2}'];
  const dialects: Record<string, [Fragment[], string[]]> = {
    'with no index': [
      [
        [_, 'a', 'f', '{"a":1}'],
        [_, 'b', 'f', '{"a":2}'],
      ],
      TWO,
    ],
    'with no index, in several pieces': [
      [
        [_, 'a', 'f', ''],
        [_, _, _, '{"a"'],
        [_, _, _, ':1}'],
      ],
      ONE,
    ],
    'with no index, interleaved by id': [
      [
        [_, 'a', 'f', '{"a"'],
        [_, 'b', 'f', '{"a"'],
        [_, 'a', _, ':1}'],
        [_, 'b', _, ':2}'],
      ],
      TWO,
    ],
    'all at index 0': [
      [
        [0, 'a', 'f', '{"a":1}'],
        [0, 'b', 'f', '{"a"'],
        [0, _, _, ':2}'],
      ],
      TWO,
    ],
    'interleaved by index, from 1': [
      [
        [1, 'a', 'f', '{"a"'],
        [2, 'b', 'f', '{"a"'],
        [1, _, _, ':1}'],
        [2, _, _, ':2}'],
      ],
      TWO,
    ],
    'with empty ids and names on continuations': [
      [
        [0, 'a', 'f', '{"a"'],
        [0, '', '', ':1}'],
      ],
      ONE,
    ],
    'with the id and name on every piece': [
      [
        [0, 'a', 'f', '{"a"'],
        [0, 'a', 'f', ':1}'],
        [0, 'a', 'f', ''],
      ],
      ONE,
    ],
    'with an id that changes': [
      [
        [0, 'a', 'f', '{"a"'],
        [0, 'z', _, ':1}'],
      ],
      ONE,
    ],
    'with no id or index': [
      [
        [_, _, 'f', '{"a":1}'],
        [_, _, 'f', ''],
        [_, _, _, '{"a":2}'],
      ],
      TWO,
    ],
    'with one id for two calls': [
      [
        [0, 'a', 'f', '{"a":1}'],
        [1, 'a', 'f', '{"a":2}'],
      ],
      TWO,
    ],
    'with the name after the first arguments': [
      [
        [0, 'a', _, '{"a"'],
        [0, _, 'f', ':1}'],
      ],
      ONE,
    ],
    'with the whole call repeated at the end': [
      [
        [0, 'a', 'f', '{"a"'],
        [0, _, _, ':1}'],
        [0, 'a', 'f', '{"a":1}'],
      ],
      ONE,
    ],
    'with {} before the real arguments': [
      [
        [0, 'a', 'f', '{}'],
        [0, _, _, '{"a":1}'],
      ],
      ONE,
    ],
    'with an object for arguments': [[[0, 'a', 'f', { a: 1 }]], ONE],
    'with empty arguments': [
      [
        [0, 'a', 'f', ''],
        [1, 'b', 'g', _],
      ],
      ['f {}', 'g {}'],
    ],
  };
  for (const [name, [fragments, expected]] of Object.entries(dialects))
    it(`are joined ${name}`, async () => {
      const { ask } = await connect([streamOf(fragments), 'Accepted']);
      const reply = await ask();
      assert.deepEqual(callsOf(reply), expected);
      assert.equal((await ask([user('a'), ...answered(reply.message)])).message.content, 'Accepted');
    });

  it("keep the model's id, and get nine letters and digits where it is missing or was used before", async () => {
    const { ask } = await connect([
      streamOf([
        [0, 'call_0', 'f', '{}'],
        [1, _, 'f', '{}'],
      ]),
      streamOf([[0, 'call_0', 'f', '{}']]),
    ]);
    const first = (await ask()).message;
    const second = (await ask([user('a'), ...answered(first)])).message;
    assert.match(
      [...first.toolCalls!, ...second.toolCalls!].map(({ id }) => id).join(),
      /^call_0(,[a-z0-9]{9}){2}$/,
    );
  });
});

for (const api of APIS)
  describe(`tool calls over ${api}`, () => {
    it('stream their arguments, and are answered in the next request', async () => {
      const calls = [{ name: 'lookup', args: { word: '舵 😀' } }, { name: 'lookup' }];
      const { ask, deltas, server } = await connect([{ text: 'Looking.', calls, chunkSize: 3 }, 'Done'], {
        api,
      });
      const reply = await ask();
      assert.deepEqual(
        [reply.message.content, ...callsOf(reply)],
        ['Looking.', 'lookup {"word":"舵 😀"}', 'lookup {}'],
      );
      const first = deltas.filter(
        (each) => each.type === 'arguments' && each.index === 0 && each.name === 'lookup',
      );
      assert.deepEqual(
        first.map(({ text }) => text),
        ['{"w', 'ord', '":"', '舵 😀', '"}'],
      );
      await ask([user('a'), ...answered(reply.message)]);
      assert.deepEqual(
        server.requests[1]!.messages.map(({ role }) => role),
        ['user', 'assistant', 'tool', 'tool'],
      );
      assert.deepEqual(server.requests[1]!.toolNames, ['lookup']);
    });

    it('that were cut off stay so, and are replayed as valid JSON', async () => {
      const { ask, server } = await connect([{ ...call('lookup', '{"word":"a'), cutOff: true }, 'Done'], {
        api,
      });
      const { message } = await ask();
      assert.deepEqual(
        [message.toolCalls![0]!.arguments, message.toolCalls![0]!.cutOff],
        ['{"word":"a', true],
      );
      await ask([user('a'), ...answered(message, { ok: false })]);
      assert.equal(server.requests[1]!.messages[1]!.tool_calls![0]!.function.arguments, '{}');
    });
  });

describe('tool calls in text', () => {
  const tag = (word: string) =>
    `<tool_call>\n${JSON.stringify({ name: 'lookup', arguments: { word } })}\n</tool_call>`;
  const inText = (text: string) => connect([{ text, chunkSize: 2 }, 'Done'], { toolCalls: 'text' });

  it('are described in the prompt, hidden from the stream, and answered in a user message', async () => {
    const { ask, streamed, server } = await inText(`Looking. ${tag('a')}\n${tag('</tool_call>')}`);
    const reply = await ask([{ role: 'system', content: 'Be brief.' }, user('Hi')]);
    assert.deepEqual(callsOf(reply), ['lookup {"word":"a"}', 'lookup {"word":"</tool_call>"}']);
    assert.deepEqual([streamed('text'), reply.message.content], ['Looking. ', 'Looking.']);
    await ask([{ role: 'system', content: 'Be brief.' }, user('Hi'), ...answered(reply.message)]);
    const { body, messages, last } = server.requests[1]!;
    assert.equal(body.tools, undefined);
    assert.match(messages[0]!.content as string, /^Be brief.*"name":"lookup"/s);
    assert.equal(messages[2]!.content, `Looking.\n${tag('a')}\n${tag('</tool_call>')}`);
    assert.equal(last.match(/<tool_response name="lookup">\nfound/g)!.length, 2);
  });

  it('are not found in an answer that only mentions the tag', async () => {
    const text = 'Write `<tool_call>{}` or a bare <tool_call> tag, or just <tool';
    const { ask, streamed } = await inText(text);
    assert.deepEqual([callsOf(await ask()), streamed('text')], [[], text]);
  });

  it('are never repaired when cut off', async () => {
    const [cut] = (await (await inText('<tool_call>{"name":"lookup","arguments":{"word":"a"}')).ask()).message
      .toolCalls!;
    assert.equal(cut!.name, 'lookup');
    assert.throws(() => JSON.parse(cut!.arguments));
  });

  it('end at a result that the model made up', async () => {
    const { ask } = await inText(`${tag('a')}<tool_response>made up</tool_response>${tag('b')}`);
    assert.deepEqual(callsOf(await ask()), ['lookup {"word":"a"}']);
  });

  for (const message of [
    'gemma does not support tools',
    '"auto" tool choice requires --enable-auto-tool-choice to be set',
  ])
    it(`take over, with the server's words, once it says: ${message}`, async () => {
      const { ask, streamed, server } = await connect(({ body }) =>
        body.tools ? { fault: 400, raw: JSON.stringify({ error: message }) } : tag('a'),
      );
      assert.deepEqual(callsOf(await ask()), ['lookup {"word":"a"}']);
      assert.ok(streamed('warning').includes(message));
      await ask([user('Again')], [LOOKUP]);
      assert.equal(server.requests.length, 3);
    });
});
