import assert from 'node:assert/strict';
import { messageSchema, type AssistantMessage } from '../../src/core/messages.js';
import { answered, connect, user } from '../support/model.js';
import { call, type Responder } from '../support/scripted-server.js';
import { delta, DONE, named } from '../support/wire-protocols.js';

const stream = (...deltas: object[]) => ({ raw: [...deltas.map((each) => delta(each)), DONE] });
const stored = (message: AssistantMessage) =>
  messageSchema.parse(JSON.parse(JSON.stringify(message))) as AssistantMessage;
const refusal = (fault: number, body: unknown) => ({ fault, raw: JSON.stringify(body) });
const FOREIGN: AssistantMessage = {
  role: 'assistant',
  content: '',
  reasoning: 'theirs',
  origin: 'another model',
  vendor: { reasoningField: 'reasoning_content' },
  toolCalls: ['x', 'y'].map((id) => ({
    id,
    name: 'lookup',
    arguments: '{}',
    vendor: { extraContent: { secret: 1 } },
  })),
};

describe('reasoning', () => {
  for (const field of ['reasoning', 'reasoning_content'])
    it(`is read from ${field} and replayed under that name, after a restart too`, async () => {
      const { ask, streamed, server } = await connect([stream({ [field]: 'hm' }, { content: 'Hi' }), 'Bye']);
      const { message } = await ask();
      assert.equal(streamed('reasoning'), 'hm');
      await ask([user('a'), stored(message), user('b')]);
      assert.deepEqual(server.requests[1]!.messages[1], { role: 'assistant', content: 'Hi', [field]: 'hm' });
    });

  it('is taken once when both fields carry it', async () => {
    const { ask } = await connect([
      stream({ reasoning: 'a', reasoning_content: 'a' }, { reasoning: 'b', reasoning_content: '' }),
    ]);
    assert.equal((await ask()).message.reasoning, 'ab');
  });

  it('is read from a list of content parts', async () => {
    const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'hm' }] };
    const { message } = await (
      await connect([stream({ content: [thinking, { type: 'text', text: 'Hi' }] })])
    ).ask();
    assert.deepEqual([message.reasoning, message.content], ['hm', 'Hi']);
  });

  const tagged: [string[], string | undefined, string][] = [
    [['<th', 'ink>a > b</thi', 'nk>Hi'], 'a > b', 'Hi'],
    [['\n<thought>plan</thought>\n\n', 'Hi'], 'plan', 'Hi'],
    [['<think>never closed</th'], 'never closed</th', ''],
    [['plan</th', 'ink>Hi'], 'plan', 'Hi'],
    [['Use `<think>` and `</think>`.'], undefined, 'Use `<think>` and `</think>`.'],
    [['Close it with `</think>`.'], undefined, 'Close it with `</think>`.'],
    [['The tag </think> ends it.'], undefined, 'The tag </think> ends it.'],
    [['<th', 'ead>'], undefined, '<thead>'],
    [['<th'], undefined, '<th'],
  ];
  for (const [pieces, reasoning, content] of tagged)
    it(`is parted from the text in ${JSON.stringify(pieces)}`, async () => {
      const { message } = await (
        await connect([stream(...pieces.map((piece) => ({ content: piece })))])
      ).ask();
      assert.deepEqual([message.reasoning, message.content], [reasoning, content]);
    });

  it('is not looked for in arguments', async () => {
    const args = { word: '<think>a</think>' };
    const { message } = await (await connect([call('lookup', args)])).ask();
    assert.equal(message.toolCalls![0]!.arguments, JSON.stringify(args));
  });

  it("never goes to another model, nor do that model's own fields", async () => {
    const { ask, server } = await connect(['Hi']);
    await ask([user('a'), ...answered(FOREIGN)]);
    assert.doesNotMatch(JSON.stringify(server.requests[0]!.body), /theirs|reasoning|secret/);
  });

  it("joins OpenRouter's fragments into whole blocks, in order", async () => {
    const text = { type: 'reasoning.text', index: 0 };
    const sealed = (data: string) => ({ type: 'reasoning.encrypted', index: 0, data });
    const fragments = [
      { ...text, text: 'A', format: 'f' },
      { ...text, text: 'B', signature: '' },
      { ...text, signature: 'c2ln' },
      sealed('1'),
      sealed('2'),
    ];
    const { ask, server } = await connect([
      stream(...fragments.map((each) => ({ reasoning_details: [each] })), { content: 'Hi' }),
      'Bye',
    ]);
    const { message } = await ask();
    await ask([user('a'), stored(message), user('b')]);
    assert.equal(message.reasoning, 'AB');
    assert.deepEqual(server.requests[1]!.messages[1]!.reasoning_details, [
      { ...text, text: 'AB', format: 'f', signature: 'c2ln' },
      sealed('1'),
      sealed('2'),
    ]);
  });
});

describe('a server that has rules about replayed reasoning', () => {
  const demands = [
    {
      model: 'deepseek-flash',
      filler: '',
      says: 'Missing `reasoning_content` field in the assistant message',
    },
    {
      model: 'deepseek-v4-pro',
      filler: '',
      says: 'The `reasoning_content` in the thinking mode must be passed back',
    },
    {
      model: 'kimi-k2.5',
      filler: ' ',
      says: 'thinking is enabled but reasoning_content is missing in assistant tool call message',
    },
  ];
  for (const { model, filler, says } of demands) {
    const strict: Responder = ({ messages }) =>
      messages.some((each) => each.role === 'assistant' && each.reasoning_content !== filler)
        ? refusal(400, { error: { message: says } })
        : 'Hi';
    const history = [user('a'), ...answered(FOREIGN), user('b')];

    it(`gets a filler at once when the model is called ${model}`, async () => {
      const { ask, server } = await connect(strict, { model });
      await ask(history);
      assert.equal(server.requests.length, 1);
    });

    it(`gets a filler from then on once it says "${says}"`, async () => {
      const { ask, server } = await connect(strict);
      await ask(history);
      await ask(history);
      assert.equal(server.requests.length, 3);
    });
  }

  it('stops getting it once it refuses the field', async () => {
    const detail = [
      {
        type: 'extra_forbidden',
        loc: ['body', 'messages', 1, 'reasoning_content'],
        msg: 'Extra inputs are not permitted',
      },
    ];
    const { ask } = await connect(({ messages }) =>
      messages.some((each) => 'reasoning_content' in each)
        ? refusal(422, { detail })
        : { text: 'Hi', reasoning: 'hm' },
    );
    const { message } = await ask();
    assert.equal((await ask([user('a'), message, user('b')])).message.content, 'Hi');
  });

  it("gets a thought signature back unchanged, and a placeholder on another model's first call", async () => {
    const extra_content = { google: { thought_signature: 'QUJD' } };
    const { ask, server } = await connect(({ messages }) =>
      messages.some((each) => each.tool_calls && !each.tool_calls[0]!.extra_content)
        ? refusal(400, [{ error: { message: 'Function call is missing a thought_signature' } }])
        : stream({ tool_calls: [{ id: 'a', function: { name: 'lookup', arguments: '{}' }, extra_content }] }),
    );
    const { message } = await ask();
    await ask([user('a'), ...answered(FOREIGN), ...answered(stored(message))]);
    const sent = server.requests.at(-1)!.messages.flatMap((each) => each.tool_calls ?? []);
    const placeholder = { google: { thought_signature: 'skip_thought_signature_validator' } };
    assert.deepEqual(
      sent.map((each) => each.extra_content),
      [placeholder, undefined, extra_content],
    );
  });
});

describe('reasoning over Responses', () => {
  it('asks for summaries, streams them, and replays the encrypted item without its id', async () => {
    const { ask, streamed, server } = await connect([{ ...call('lookup'), reasoning: 'hm' }, 'Hi'], {
      api: 'responses',
      thinking: 'high',
    });
    const { message } = await ask();
    assert.equal(streamed('reasoning'), 'hm');
    await ask([user('a'), ...answered(stored(message))]);
    const { reasoning, store, input } = server.requests[1]!.body;
    assert.deepEqual([reasoning, store], [{ effort: 'high', summary: 'auto' }, false]);
    assert.deepEqual((input as unknown[])[1], {
      type: 'reasoning',
      summary: [{ type: 'summary_text', text: 'hm' }],
      encrypted_content: 'sealed',
    });
  });

  it('does without what a model that cannot reason refuses', async () => {
    const { ask, streamed } = await connect(
      ({ body }) => {
        if (body.include)
          return refusal(400, {
            error: { message: 'Encrypted content is not supported with this model.', param: 'include' },
          });
        return /summary/.test(JSON.stringify(body.reasoning))
          ? refusal(400, { error: { message: "Unsupported parameter: 'reasoning.summary'" } })
          : 'Hi';
      },
      { api: 'responses' },
    );
    assert.equal((await ask()).message.content, 'Hi');
    assert.equal(streamed('warning'), '');
  });
});

describe('thinking over Anthropic Messages', () => {
  const profile = { api: 'anthropic', thinking: true } as const;

  it('replays signed and redacted blocks before the call', async () => {
    const redacted = named('content_block_start', {
      index: 0,
      content_block: { type: 'redacted_thinking', data: 'zz' },
    });
    const ending =
      named('content_block_start', { index: 1, content_block: { type: 'text', text: 'Hi' } }) +
      named('message_stop');
    const { ask, server } = await connect(
      [{ raw: redacted + ending }, { ...call('lookup'), reasoning: 'hm' }, 'Hi'],
      profile,
    );
    const [first, second] = [(await ask()).message, (await ask()).message];
    await ask([user('a'), stored(first), user('b'), ...answered(stored(second))]);
    const { messages, thinking } = server.requests[2]!.body;
    assert.deepEqual(messages[1]!.content![0], { type: 'redacted_thinking', data: 'zz' });
    assert.deepEqual(messages[3]!.content![0], { type: 'thinking', thinking: 'hm', signature: 'signed' });
    assert.equal((thinking as { type: string }).type, 'enabled');
  });

  it('is off for the rest of a turn that another model began', async () => {
    const { ask, server } = await connect(['Hi'], profile);
    await ask([user('a'), ...answered(FOREIGN)]);
    assert.equal(server.requests[0]!.body.thinking, undefined);
  });

  it('is adaptive for newer models, and for any that refuses a budget', async () => {
    const onlyAdaptive: Responder = ({ body }) =>
      (body.thinking as { type: string }).type === 'adaptive'
        ? 'Hi'
        : refusal(400, { error: { message: '"thinking.type.enabled" is not supported for this model.' } });
    for (const [model, requests] of [
      ['claude-opus-4-7', 1],
      ['renamed', 2],
    ] as const) {
      const { ask, server } = await connect(onlyAdaptive, { ...profile, model });
      await ask();
      assert.equal(server.requests.length, requests);
    }
  });
});
