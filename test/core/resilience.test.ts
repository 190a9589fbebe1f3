import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Runner } from '../../src/core/runner.js';
import { agentOn, calling, eventsOf, only, tool } from '../support/agent.js';
import { APIS, connect } from '../support/model.js';
import { call } from '../support/scripted-server.js';

describe('retry', () => {
  it('announces each attempt with a growing wait, and keeps the broken text out of the history', async () => {
    const { runner, server } = await agentOn(
      [{ text: 'Half a tho', fault: 'reset' }, { fault: 503 }, calling('a'), 'Whole'],
      { tools: [tool('a')], retry: { baseDelayMs: 20 } },
    );
    const retries = only('retry', await eventsOf(runner.query('Go')));
    assert.deepEqual(
      retries.map(({ attempt }) => attempt),
      [1, 2],
    );
    assert.ok(retries[0].delayMs <= 25 && retries[1].delayMs >= 30);
    assert.doesNotMatch(server.requests.at(-1).text, /Half/);
  });

  it('honours Retry-After, and can be cancelled while it waits', async () => {
    const { runner, server } = await agentOn([{ fault: 429, headers: { 'retry-after': '90' } }]);
    const run = runner.query('Go');
    for await (const event of run) {
      if (event.type !== 'retry') continue;
      assert.equal(event.delayMs, 90_000);
      break;
    }
    assert.equal((await run.outcome).status, 'cancelled');
    assert.equal(server.requests.length, 1);
  });

  it('gives up after maxRetries, at a bad key, and where isRetryable says so', async () => {
    for (const [fault, retry, requests] of [
      [500, { maxRetries: 2 }, 3],
      [401, {}, 1],
      [500, { isRetryable: () => false }, 1],
    ]) {
      const { runner, server } = await agentOn(() => ({ fault }), { retry: { baseDelayMs: 1, ...retry } });
      assert.equal((await runner.query('Go').outcome).status, 'failed');
      assert.equal(server.requests.length, requests);
    }
  });

  for (const api of APIS) {
    it(`completes 100 steps over ${api} with 30% of requests failing, and runs each call once`, async () => {
      const dice = fc.sample(fc.noBias(fc.integer({ min: 0, max: 49 })), { seed: 7, numRuns: 1000 });
      const faults = [429, 500, 'reset', 'stall', 'cut'];
      const struck = [];
      const { model, server } = await connect(
        ({ index, messages }) => {
          const step = messages.filter(({ role }) => role === 'tool').length;
          const fault = dice[index] < 15 ? faults[dice[index] % 5] : undefined;
          if (fault) struck.push(fault);
          return { ...(step < 100 ? call('count', { step }, 'Next.') : { text: 'Done' }), fault };
        },
        { api },
        { idleTimeoutMs: 200 },
      );
      const ran = [];
      const tools = [tool('count', ({ step }) => `${ran.push(step)}`)];
      const runner = new Runner({
        model,
        tools,
        maxIterations: 101,
        retry: { maxRetries: 8, baseDelayMs: 1 },
      });
      assert.equal((await runner.query('Count').outcome).answer, 'Done');
      assert.deepEqual(ran, [...Array(100).keys()]);
      assert.deepEqual(new Set(struck), new Set(faults));
      assert.ok(struck.length > 30);
      assert.ok(server.requests.every(({ refused }) => !refused));
    }).timeout(60_000);
  }
});

describe('failover', () => {
  async function pair(failover = {}) {
    const backup = await connect([{ fault: 500 }, calling('a'), 'Saved'], { name: 'backup' });
    const messages = [{ role: 'user', content: 'Shorter' }];
    const first = await agentOn(() => ({ fault: 500 }), {
      tools: [tool('a')],
      retry: { maxRetries: 1, baseDelayMs: 1 },
      failover: { maxRetries: 1, getFailoverModel: () => ({ model: backup.model, messages }), ...failover },
    });
    return { events: await eventsOf(first.runner.query('Go')), first: first.server, backup: backup.server };
  }

  it('gives each model the whole retry budget, and stays with the one that worked', async () => {
    const { events, first, backup } = await pair();
    assert.deepEqual(
      only('failover', events).map(({ model }) => model),
      ['backup'],
    );
    assert.equal(events.at(-1).answer, 'Saved');
    assert.deepEqual([first.requests.length, backup.requests.length], [2, 3]);
    assert.equal(backup.requests[0].text, 'Shorter');
  });

  it('sends nothing to the other provider when shouldFailover says no', async () => {
    const { events, backup } = await pair({ shouldFailover: () => false });
    assert.equal(events.at(-1).status, 'failed');
    assert.equal(backup.requests.length, 0);
  });
});
