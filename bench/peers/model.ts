import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';

export interface Reply {
  tool?: string;
  args?: unknown;
  /** The arguments stop just before this text. */
  cutAt?: string;
  fault?: 'reset' | 'rate limit' | 'length' | 'no index' | 'no index, one delta';
}

export interface Exchange {
  /** When the request's headers came, when its body had, and when the reply had been written. */
  arrivedAt: number;
  receivedAt: number;
  repliedAt: number;
  bytes: Buffer;
}

/**
 * Gives each request that offers tools the next reply. Unlike the tests' server it parses nothing while it serves,
 * so that its own work stays out of the times.
 */
export async function serveReplies(
  replies: Reply[],
): Promise<{ url: string; exchanges: Exchange[]; close(): void }> {
  const exchanges: Exchange[] = [];
  const server = http.createServer((request, response) => {
    const arrivedAt = performance.now();
    const parts: Buffer[] = [];
    request.on('data', (part: Buffer) => parts.push(part));
    request.on('end', () => {
      const receivedAt = performance.now();
      const bytes = Buffer.concat(parts);
      if (!request.url?.endsWith('/chat/completions')) return void response.writeHead(404).end();
      const isStep = bytes.includes('"tools":[{');
      send(response, (isStep && replies[exchanges.length]) || {}, exchanges.length, bytes.length);
      if (isStep) exchanges.push({ arrivedAt, receivedAt, repliedAt: performance.now(), bytes });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    exchanges,
    close: () => server.close().closeAllConnections(),
  };
}

function send(response: http.ServerResponse, reply: Reply, step: number, requestBytes: number): void {
  if (reply.fault === 'rate limit') {
    response.writeHead(429, { 'content-type': 'application/json', 'retry-after': '3' });
    return void response.end('{"error":{"message":"Too many requests","code":"rate_limit_exceeded"}}');
  }
  const event = (fields: object): string =>
    `data: ${JSON.stringify({ id: `reply-${step}`, object: 'chat.completion.chunk', created: 1, model: 'mock-model', ...fields })}\n\n`;
  const choice = (delta: object, finish: string | null = null): string =>
    event({ choices: [{ index: 0, delta, finish_reason: finish }] });
  const content = deltasOf(reply, `call_${step}`)
    .map((delta) => choice(delta))
    .join('');
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (reply.fault === 'reset')
    return void response.write(content, () => setTimeout(() => response.destroy(), 50));
  const prompt = Math.ceil(requestBytes / 4);
  const usage = { prompt_tokens: prompt, completion_tokens: 20, total_tokens: prompt + 20 };
  const finish = reply.fault === 'length' ? 'length' : reply.tool ? 'tool_calls' : 'stop';
  response.end(`${content}${choice({}, finish)}${event({ choices: [], usage })}data: [DONE]\n\n`);
}

function deltasOf({ tool, args, cutAt, fault }: Reply, id: string): object[] {
  if (!tool) return [{ role: 'assistant', content: 'Done.' }];
  const whole = JSON.stringify(args);
  const text = cutAt ? whole.slice(0, whole.indexOf(cutAt)) : whole;
  const middle = text.length >> 1;
  const [first, ...rest] =
    fault === 'no index, one delta' ? [text] : ['', text.slice(0, middle), text.slice(middle)];
  const index = fault?.startsWith('no index') ? undefined : 0;
  const calls = [
    { index, id, type: 'function', function: { name: tool, arguments: first } },
    ...rest.map((piece) => ({ index, function: { arguments: piece } })),
  ];
  return [{ role: 'assistant', content: '' }, ...calls.map((call) => ({ tool_calls: [call] }))];
}
