import assert from 'node:assert/strict';
import { agentOn, calling, eventsOf, only, tool } from '../support/agent.js';

function tracer(name: string, trace: string[]) {
  const note = (hook: string) => () => void trace.push(`${name}.${hook}`);
  const wrap = (hook: string) => async (input, next) => {
    trace.push(`${name}.${hook}(`);
    return next(input).finally(() => trace.push(`)${name}`));
  };
  return {
    name,
    beforeAgent: note('beforeAgent'),
    beforeModel: note('beforeModel'),
    afterModel: note('afterModel'),
    afterAgent: note('afterAgent'),
    wrapModel: wrap('wrapModel'),
    wrapToolCall: wrap('wrapToolCall'),
  };
}

describe('middleware', () => {
  it('runs hooks in registration order, wrappers outermost first, and wrapModel once an attempt', async () => {
    const trace = [];
    const { runner } = await agentOn([{ fault: 500 }, calling('stop')], {
      exit: tool('stop'),
      middleware: [tracer('a', trace), tracer('b', trace)],
    });
    await runner.query('Go').outcome;
    const attempt = 'a.wrapModel( b.wrapModel( )b )a';
    assert.equal(
      trace.join(' '),
      `a.beforeAgent b.beforeAgent a.beforeModel b.beforeModel ${attempt} ${attempt} a.afterModel b.afterModel ` +
        'a.wrapToolCall( b.wrapToolCall( )b )a a.afterAgent b.afterAgent',
    );
  });

  it('skips afterAgent when the run fails', async () => {
    const trace = [];
    const { runner } = await agentOn([{ fault: 401 }], { middleware: [tracer('a', trace)] });
    assert.equal((await runner.query('Go').outcome).status, 'failed');
    assert.equal(trace.at(-1), ')a');
  });

  it('lets beforeAgent change the instruction, the tools, what returns directly and the search tool', async () => {
    const beforeAgent = (setup) => ({
      instruction: 'Changed',
      tools: [...setup.tools, tool('added'), tool('later', undefined, { deferred: true })],
      returnDirectly: new Set(['added']),
      searchTool: tool('find'),
    });
    const { runner, server } = await agentOn([calling('added')], {
      middleware: [{ name: 'm', beforeAgent }],
    });
    assert.equal((await runner.query('Go').outcome).answer, 'added');
    assert.match(server.requests[0].text, /^Changed/);
    assert.deepEqual(server.requests[0].toolNames, ['added', 'find', 'final_answer']);
  });

  it("keeps a rewrite of messages and tools, but not wrapModel's, through later steps and a resume", async () => {
    let rewritten = false;
    const middleware = {
      name: 'm',
      beforeModel(state, { retry }) {
        assert.equal(retry.baseDelayMs, 1);
        if (rewritten) return;
        rewritten = true;
        const messages = state.messages.map((each) => ({
          ...each,
          content: each.content.replace('1234', '****'),
        }));
        return { ...state, messages, tools: state.tools.filter(({ name }) => name !== 'b') };
      },
      wrapModel: (request, next, { step }) =>
        next({ ...request, messages: [...request.messages, { role: 'user', content: `Step ${step}` }] }),
    };
    const { runner, server } = await agentOn([calling('a'), 'Done'], {
      tools: [tool('a'), tool('b')],
      middleware: [middleware],
      maxIterations: 1,
    });
    const run = runner.query('PIN 1234');
    await run.outcome;
    await runner.resume(run.id).outcome;
    const { text, toolNames } = server.requests[1];
    assert.match(text, /PIN \*{4}/);
    assert.equal(text.match(/Step/g).length, 1);
    assert.deepEqual(toolNames, ['a', 'final_answer']);
  });

  it('never runs a call that afterModel removes', async () => {
    const afterModel = (state) => ({
      ...state,
      messages: [...state.messages.slice(0, -1), { role: 'assistant', content: 'Held back' }],
    });
    const { runner } = await agentOn([calling('launch')], {
      tools: [tool('launch')],
      middleware: [{ name: 'm', afterModel }],
    });
    const events = await eventsOf(runner.query('Go'));
    assert.deepEqual(only('tool_call', events), []);
    assert.equal(events.at(-1).answer, 'Held back');
  });

  it('sends a valid history after a rewrite that parts a call from its result', async () => {
    for (const role of ['tool', 'assistant']) {
      const beforeModel = (state) => ({
        ...state,
        messages: state.messages.filter((each) => each.role !== role),
      });
      const { runner } = await agentOn([calling('a'), 'Done'], {
        tools: [tool('a')],
        middleware: [{ name: 'm', beforeModel }],
      });
      assert.equal((await runner.query('Go').outcome).answer, 'Done');
    }
  });

  it('wraps a tool that reports progress and returns an image, and knows its name and call id', async () => {
    const images = [{ mediaType: 'image/png', data: 'AAAA' }];
    const camera = tool(
      'camera',
      (_, { progress }) => (progress({ message: 'Focusing' }), { text: 'A cat', images }),
    );
    const wrapToolCall = async (call, next) => {
      const result = await next(call);
      return { ...result, text: `${call.name} ${call.id}: ${result.text}` };
    };
    const { runner } = await agentOn([{ calls: [{ name: 'camera', id: 'shot' }] }, 'Ok'], {
      tools: [camera],
      middleware: [{ name: 'm', wrapToolCall }],
    });
    const events = await eventsOf(runner.query('Go'));
    assert.equal(only('tool_progress', events)[0].message, 'Focusing');
    const [result] = only('tool_result', events);
    assert.deepEqual([result.text, result.images], ['camera shot: A cat', images]);
  });
});
