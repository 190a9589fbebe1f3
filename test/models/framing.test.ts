import assert from 'node:assert/strict';
import { createModel } from '../../src/models/create-model.js';
import { APIS, callsOf, connect, modelHost, NEVER, rejection, user } from '../support/model.js';
import type { ScriptedReply } from '../support/scripted-server.js';
import { delta, DONE, sse } from '../support/wire-protocols.js';

const HI = delta({ content: 'Hi' });
const STOP = delta({}, 'stop');
const HALF_A_CALL = delta({
  tool_calls: [{ index: 0, id: 'a', function: { name: 'lookup', arguments: '{"wo' } }],
});
const WHOLE_CALL = delta({
  tool_calls: [{ index: 0, id: 'a', function: { name: 'lookup', arguments: '{}' } }],
});

describe('the framing of a stream', () => {
  const tolerated: Record<string, ScriptedReply> = {
    'comment lines': { raw: [': PING\n\n', HI, ':keep-alive\n\n', STOP, DONE] },
    'ping events with no choices': { raw: ['event: ping\ndata: {"type":"ping"}\n\n', HI, STOP, DONE] },
    'empty and wordy data lines': { raw: ['data:\n\n', HI, 'data: ping\n\n', STOP, DONE] },
    'a last event with no line end': { raw: [HI, STOP.trimEnd()] },
    'CRLF and a byte order mark': { raw: `\uFEFF${HI}${STOP}${DONE}`.replaceAll('\n', '\r\n') },
    'no blank lines and no space after the colon': {
      raw: (HI + STOP).replaceAll('\n\n', '\n').replaceAll('data: ', 'data:'),
    },
    'one event over several data lines': {
      raw: ['data: {"choices":\ndata: [{"delta":{"content":"Hi"}}]\ndata: }\n\n', STOP],
    },
    '[DONE] with no finish reason': { raw: [HI, DONE] },
    'a finish reason with no [DONE]': { raw: [HI, STOP] },
    '[DONE] on a socket that stays open': { raw: [HI, STOP, DONE], fault: 'stall' },
    'a socket that stays open after the finish reason': { raw: [HI, STOP], fault: 'stall' },
    'a reset after the finish reason': { raw: [HI, STOP], fault: 'reset' },
    'rubbish after [DONE]': { raw: `${HI}${DONE}data: {"broken\n\n${HI}` },
    'an empty finish reason midway': {
      raw: [delta({ content: 'H' }, ''), delta({ content: 'i' }, ''), STOP],
    },
    'nulls for every unused field': {
      raw: [
        sse({
          error: null,
          usage: null,
          choices: [{ delta: { content: 'Hi', tool_calls: null, reasoning: null } }],
        }),
        DONE,
      ],
    },
    'the whole message repeated at the end': {
      raw: [HI, sse({ choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] })],
    },
    'plain JSON in place of a stream': {
      raw: JSON.stringify({ choices: [{ message: { content: 'Hi' }, finish_reason: 'stop' }] }, null, 2),
      headers: { 'content-type': 'application/json' },
    },
  };
  for (const [name, reply] of Object.entries(tolerated))
    it(`tolerates ${name}`, async () => {
      const { ask, streamed } = await connect([reply]);
      assert.equal((await ask()).message.content, 'Hi');
      assert.equal(streamed('text'), 'Hi');
    });

  const broken: Record<string, [ScriptedReply, string, RegExp]> = {
    'an end with no finish reason and no [DONE]': [{ raw: [HI] }, 'interrupted', /ended early/],
    'an end in the middle of an event': [{ raw: [HI, 'data: {"choi'] }, 'interrupted', /ended early/],
    'no events at all': [{ raw: '' }, 'interrupted', /empty/],
    'nothing but [DONE]': [{ raw: DONE }, 'interrupted', /empty/],
    'an event that is not JSON': [
      { raw: [HALF_A_CALL, 'data: {"choices":[{oops\n\n', STOP, DONE] },
      'interrupted',
      /not valid JSON/,
    ],
    'a broken event followed by odd ones': [
      { raw: [HI, 'data: {oops\n\n', sse({ model: 'm' }), DONE] },
      'interrupted',
      /not valid JSON/,
    ],
    'a reset': [{ raw: [HI], fault: 'reset' }, 'interrupted', /test-machine.*cut/],
    'an error event after half a call': [
      { raw: [HALF_A_CALL, sse({ error: { code: 502, message: 'upstream died' }, choices: [] })] },
      'server',
      /\(502\): upstream died/,
    ],
    'an error as the finish reason': [
      { raw: [WHOLE_CALL, delta({}, 'error'), DONE] },
      'server',
      /ended with "error"/,
    ],
    'an error after the finish reason': [
      { raw: [WHOLE_CALL, STOP, sse({ error: 'lost' })] },
      'server',
      /lost/,
    ],
    'an error field in place of data': [
      { raw: 'error: {"code":500,"message":"no slot"}\n\n' },
      'server',
      /no slot/,
    ],
    'a rate limit inside a 200': [
      { raw: sse({ error: { code: 429, message: 'slow down' } }) },
      'rate_limit',
      /slow down/,
    ],
    'bare JSON in the middle of a stream': [
      { raw: [HI, '[{\n  "error": {\n "code": 503, "message": "busy"\n  }\n}\n]'] },
      'server',
      /busy/,
    ],
  };
  for (const [name, [reply, kind, words]] of Object.entries(broken))
    it(`fails, and may retry, on ${name}`, async () => {
      const error = await (await connect([reply])).failure();
      assert.deepEqual([error.kind, error.retryable], [kind, true]);
      assert.match(error.message, words);
    });

  it('blames the base URL for a web page', async () => {
    const error = await (await connect([{ raw: '\n<!doctype html><title>Home</title>' }])).failure();
    assert.match(error.message, /web page.*base URL/);
    assert.equal(error.retryable, false);
  });

  it('runs whole calls whatever the finish reason says, but not after the output limit or a filter', async () => {
    const { ask, failure } = await connect(
      ['stop', 'length', 'content_filter'].map((why) => ({ raw: [WHOLE_CALL, delta({}, why), DONE] })),
    );
    const stopped = await ask();
    assert.deepEqual([callsOf(stopped), stopped.message.toolCalls![0]!.cutOff], [['lookup {}'], undefined]);
    assert.equal((await ask()).message.toolCalls![0]!.cutOff, true);
    assert.match((await failure()).message, /content filter/);
  });

  for (const api of APIS) {
    it(`gives up on a ${api} reply that stalls`, async () => {
      const { failure } = await connect([{ text: 'Hal', fault: 'stall' }], { api }, { idleTimeoutMs: 100 });
      assert.match((await failure()).message, /nothing came for 0.1 s.*idleTimeoutMs/);
    });

    it(`does not take half a ${api} reply for a whole one`, async () => {
      assert.equal(
        (await (await connect([{ text: 'Hal', fault: 'cut' }], { api })).failure()).kind,
        'interrupted',
      );
    });

    it(`rejects with the reason of a cancel, and hangs up, in the middle of a ${api} reply`, async () => {
      const { model, server } = await connect([{ text: 'Hal', fault: 'stall' }], { api });
      const cancel = new AbortController();
      const options = { signal: cancel.signal, onDelta: () => cancel.abort('stopped') };
      await assert.rejects(
        model.stream({ messages: [user('Hi')], tools: [] }, options),
        (reason) => reason === 'stopped',
      );
      await server.requests[0]!.closed;
    });
  }

  it('times out on a server that sends no head', async () => {
    const { failure } = await connect(() => new Promise(() => {}), {}, { idleTimeoutMs: 100 });
    assert.equal((await failure()).kind, 'interrupted');
  });

  it('counts comment lines as signs of life', async () => {
    const raw = [...Array<string>(40).fill(': PING\n\n'), HI, STOP];
    const { ask } = await connect([{ raw, delayMs: 50 }], {}, { idleTimeoutMs: 1500 });
    assert.equal((await ask()).message.content, 'Hi');
  });

  it('takes an idle timeout of 0 for none', async () => {
    const { ask } = await connect([{ text: 'Slow and steady', delayMs: 30 }], {}, { idleTimeoutMs: 0 });
    assert.equal((await ask()).message.content, 'Slow and steady');
  });

  it('names the machine when nothing listens', async () => {
    const { server } = await connect([]);
    await server.close();
    const model = await createModel(server.profile(), modelHost());
    const error = await rejection(model.stream({ messages: [user('Hi')], tools: [] }, { signal: NEVER }));
    assert.equal(error.kind, 'unreachable');
    assert.match(error.message, /from test-machine: nothing listens/);
  });
});

describe('usage', () => {
  const counts = (completion: number, more = {}) => ({
    prompt_tokens: 10,
    completion_tokens: completion,
    ...more,
  });
  const places: Record<string, string[]> = {
    'in a last chunk with no choices': [HI, STOP, sse({ choices: [], usage: counts(3) })],
    'on the finish chunk': [HI, sse({ choices: [{ delta: {}, finish_reason: 'stop' }], usage: counts(3) })],
    'inside the choice': [HI, sse({ choices: [{ delta: {}, finish_reason: 'stop', usage: counts(3) }] })],
    'as a running total': [1, 2, 3].map((n) =>
      sse({ choices: [{ delta: { content: 'x' } }], usage: counts(n) }),
    ),
  };
  for (const [place, raw] of Object.entries(places))
    it(`is read ${place}`, async () => {
      const { ask } = await connect([{ raw: [...raw, DONE] }]);
      assert.deepEqual((await ask()).usage, { inputTokens: 10, outputTokens: 3 });
    });

  it('is unknown, not zero, when none is reported', async () => {
    assert.equal((await (await connect([{ text: 'Hi', usage: null }])).ask()).usage, undefined);
  });

  it('finds cached tokens under each of their names', async () => {
    const chunks = [
      { usage: counts(1, { prompt_tokens_details: { cached_tokens: 7 } }) },
      { usage: counts(1, { prompt_tokens_details: null, prompt_cache_hit_tokens: 7 }) },
      { usage: counts(1, { cached_tokens: 7 }) },
      { usage: counts(1), timings: { cache_n: 7 } },
    ];
    const { ask } = await connect(({ index }) => ({ raw: [HI, STOP, sse(chunks[index])] }));
    for (const chunk of chunks) assert.equal((await ask()).usage?.cachedTokens, 7, JSON.stringify(chunk));
  });

  for (const api of APIS)
    it(`is priced over ${api}, cached tokens at their own rate`, async () => {
      const usage = { input: 1000, cached: 600, output: 100 };
      const { ask } = await connect([{ text: 'Hi', usage }], {
        api,
        price: { input: 2, cachedInput: 0.5, output: 10 },
      });
      assert.deepEqual((await ask()).usage, {
        inputTokens: 1000,
        cachedTokens: 600,
        outputTokens: 100,
        cost: 0.0021,
      });
    });

  it('warns once of a server that cuts long prompts silently', async () => {
    const { ask, streamed } = await connect(() => ({ text: 'Hi', usage: { input: 2050, output: 1 } }));
    await ask([user('word '.repeat(2000))]);
    assert.equal(streamed('warning'), '');
    await ask([user('word '.repeat(8000))]);
    assert.match(streamed('warning'), /OLLAMA_CONTEXT_LENGTH/);
    await ask([user('word '.repeat(8000))]);
    assert.equal(streamed('warning'), '');
  });
});
