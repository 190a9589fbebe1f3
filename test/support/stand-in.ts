import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface SeenRequest {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: http.IncomingHttpHeaders;
  body: string;
  at: number;
}

export interface Answer {
  status?: number;
  type?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  json?: unknown;
}

export interface StandIn {
  url: string;
  requests: SeenRequest[];
  close(): void;
}

/** A loopback server in place of an outside service. A handler that gives no answer writes the response itself. */
export async function standIn(
  handle: (request: SeenRequest, response: http.ServerResponse) => Answer | void | Promise<Answer | void>,
): Promise<StandIn> {
  const requests: SeenRequest[] = [];
  const server = http.createServer(async (incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url ?? '', 'http://stand-in');
    const { method = '', headers } = incoming;
    const request = {
      method,
      headers,
      path: pathname,
      query: Object.fromEntries(searchParams),
      at: Date.now(),
      body: await text(incoming),
    };
    requests.push(request);
    const answer = await handle(request, response);
    if (!answer) return;
    const {
      status = 200,
      json,
      body = JSON.stringify(json),
      type = json ? 'application/json' : 'text/html',
    } = answer;
    response.writeHead(status, { 'content-type': type, ...answer.headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
