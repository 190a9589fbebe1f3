// An MCP server over stdio that misbehaves on request. Its argument says how it starts.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [manner] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });

const tools = {
  pid: () => text(process.pid),
  hang: () => undefined,
  crash() {
    console.error(`Fatal: ${process.env.API_TOKEN} was refused`);
    process.exit(3);
  },
  refuse: () => ({ ...text('No such ticket.'), isError: true }),
  helper: () => text(spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']).pid),
  learn() {
    tools.learnt = () => text('new');
    send({ method: 'notifications/tools/list_changed' });
    return text('ok');
  },
  'files.read': () => text('dot'),
  'files/read': () => text('slash'),
  ['long'.repeat(30)]: () => text('long'),
};
if (manner === 'many') for (let n = 0; n < 200; n++) tools[`tool_${n}`] = () => text(n);

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'unruly', version: '1' },
  }),
  'tools/list'({ cursor = '0' } = {}) {
    const names = Object.keys(tools);
    const end = Number(cursor) + 50;
    const page = names
      .slice(Number(cursor), end)
      .map((name) => ({ name, description: `Does ${name}.`, inputSchema: { type: 'object' } }));
    return { tools: page, ...(end < names.length && { nextCursor: String(end) }) };
  },
  'tools/call': ({ name }) => tools[name](),
};

if (manner === 'broken') {
  console.error('Error: DATABASE_URL is not set');
  process.exit(1);
}
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (manner === 'silent') continue;
  if (manner === 'noisy') process.stdout.write('Server listening!\n{"level":"info"}\n...');
  const result = methods[method]?.(params);
  if (result) send({ id, result });
}
