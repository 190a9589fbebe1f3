import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { AgentEvent, TillerApi, TillerExtension, ToolDefinition } from '../../tiller.js';
import { whenDone } from '../support/cleanup.js';
import { folderWith, runTool, setUserSetting, tiller } from '../support/in-host.js';
import { call, scriptedServer, type Reply, type ScriptedServer } from '../support/scripted-server.js';

// The test bundle has its own copy of zod, as another extension would.
const double: ToolDefinition<{ n: number }> = {
  name: 'double',
  description: 'Doubles a number.',
  parameters: z.object({ n: z.number().describe('Any number') }),
  permissions: [],
  execute: ({ n }) => String(2 * n),
};

describe('the extension API', () => {
  let extension: TillerExtension;
  let api: TillerApi;
  before(async () => {
    extension = await vscode.extensions.getExtension<TillerExtension>('tiller.tiller')!.activate();
    api = extension.getApi(1);
  });

  async function modelSaying(...replies: Reply[]): Promise<ScriptedServer> {
    const server = await scriptedServer(replies);
    await setUserSetting('tiller.models', [server.profile()]);
    whenDone(() => Promise.all([server.close(), setUserSetting('tiller.models', undefined)]));
    return server;
  }

  async function agentWith(options: Parameters<TillerApi['createAgent']>[0]) {
    const agent = await api.createAgent(options);
    whenDone(() => agent.dispose());
    return agent;
  }

  it('refuses a version that it does not offer', () => {
    assert.throws(() => extension.getApi(2 as 1), /offers version 1 of its API, not 2/);
  });

  it('runs an agent with a tool of its own and a built-in one, and streams its events', async () => {
    const at = await folderWith({ 'n.txt': '21' });
    const model = await modelSaying(
      call('read_file', { path: at('n.txt') }),
      call('double', { n: 21 }),
      '42',
    );
    const agent = await agentWith({
      instruction: 'Answer in {language}.',
      tools: ['read_file', double],
      outputKey: 'result',
    });
    const run = agent.query('Double it', { values: { language: 'digits' } });
    const events: AgentEvent[] = [];
    for await (const event of run) events.push(event);

    const results = events.flatMap((event) => (event.type === 'tool_result' ? event.text : []));
    assert.match(results[0]!, /21/);
    assert.equal(results[1], '42');
    assert.equal(events.at(-1)!.type, 'done');
    assert.equal((await run.outcome).values.result, '42');
    assert.match(model.requests[0]!.text, /Answer in digits\./);
    assert.match(JSON.stringify(model.requests[0]!.body.tools), /Any number/);
  });

  it('uses one agent as the tool of another, on a model that the caller brings', async () => {
    const echo = await agentWith({
      name: 'echo',
      description: 'Repeats.',
      model: {
        name: 'echo',
        contextWindow: 8000,
        vision: false,
        stream: async ({ messages }) => ({
          message: { role: 'assistant', content: `Echo: ${messages.at(-1)!.content}` },
        }),
      },
    });
    await modelSaying(call('echo', { task: 'hello' }));
    const agent = await agentWith({ exit: echo.asTool() });
    assert.equal((await agent.query('Go').outcome).answer, 'Echo: hello');
  });

  it('cancels a run, and resumes it', async () => {
    await modelSaying({ text: 'So far', fault: 'stall' }, 'The rest.');
    const agent = await agentWith({});
    const run = agent.query('Go');
    for await (const event of run) if (event.type === 'token') break;
    assert.equal((await run.outcome).status, 'cancelled');
    assert.equal((await agent.resume(run.id).outcome).answer, 'The rest.');
  });

  it("checks a registered tool's arguments, obeys deny rules, and takes it back", async () => {
    const registration = await api.registerTool(double);
    whenDone(() => registration.dispose());
    assert.equal((await runTool('double', { n: 4 })).text, '8');
    assert.match((await runTool('double', { n: 'four' })).text, /number/);
    await assert.rejects(api.registerTool(double), /already/);

    await setUserSetting('tiller.rules', { deny: [{ tool: 'double' }] });
    whenDone(() => setUserSetting('tiller.rules', undefined));
    assert.match((await runTool('double', { n: 4 })).text, /deny rule/);

    registration.dispose();
    const names = (await (await (await tiller()).assistant()).listTools()).map(({ name }) => name);
    assert.ok(!names.includes('double'));
  });

  it('refuses a tool whose permissions are missing or misspelt', async () => {
    for (const permissions of [undefined, ['exec']] as never[]) {
      await assert.rejects(api.registerTool({ ...double, permissions }), /at permissions/);
      await assert.rejects(api.createAgent({ tools: [{ ...double, permissions }] }), /at permissions/);
    }
  });

  it('lets a chat hand a task to a registered sub-agent', async () => {
    const model = await modelSaying(
      call('agent_tool', { agent_name: 'poet', task: 'Rhyme' }),
      'Time.',
      'Done.',
    );
    const poet = { name: 'poet', description: 'Rhymes.', instruction: 'You are a poet.' };
    const registration = await api.registerSubAgent(poet);
    const chat = await (await (await tiller()).assistant()).openChat();
    whenDone(() => (registration.dispose(), chat.close()));
    await chat.send({ text: 'Get a rhyme' });
    assert.match(model.requests[1]!.text, /You are a poet\./);
    assert.equal(model.requests[2]!.last, 'Time.');
  });
});
