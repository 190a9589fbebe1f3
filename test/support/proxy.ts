import { once } from 'node:events';
import http from 'node:http';
import net, { type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

/** A name that exists only behind the proxy. */
export const PROXIED_HOST = 'models.test';
const [USER, PASSWORD] = ['ada', 'p@ss:wörd'];

export interface TestProxy {
  /** Without a password, and with the right one. */
  url: string;
  urlWithPassword: string;
  authorization: string;
  /** What it let through, such as `CONNECT models.test:443`. */
  passed: string[];
  close(): void;
}

/** A proxy on loopback that wants a password, and leads only to `PROXIED_HOST`, which is this loopback port. */
export async function authenticatingProxy(port: string | number): Promise<TestProxy> {
  const authorization = `Basic ${Buffer.from(`${USER}:${PASSWORD}`).toString('base64')}`;
  const passed: string[] = [];
  const refusalOf = ({ method, url = '', headers }: http.IncomingMessage): number | undefined => {
    if (headers['proxy-authorization'] !== authorization) return 407;
    if (new URL(method === 'CONNECT' ? `https://${url}` : url).hostname !== PROXIED_HOST) return 502;
    passed.push(`${method} ${url}`);
    return undefined;
  };

  const server = http.createServer((incoming, response) => {
    const refusal = refusalOf(incoming);
    if (refusal) return void response.writeHead(refusal).end();
    const { pathname, search } = new URL(incoming.url!);
    const { 'proxy-authorization': _, ...headers } = incoming.headers;
    const target = { host: '127.0.0.1', port, path: pathname + search, method: incoming.method, headers };
    const onward = http.request(target, (reply) =>
      pipeline(reply, response.writeHead(reply.statusCode!, reply.headers), () => {}),
    );
    pipeline(incoming, onward, () => {});
  });
  server.on('connect', (incoming, socket) => {
    const refusal = refusalOf(incoming);
    socket
      .on('error', () => {})
      .write(`HTTP/1.1 ${refusal ?? 200} ${http.STATUS_CODES[refusal ?? 200]}\r\n\r\n`);
    if (refusal) socket.end();
    else pipeline(socket, net.connect(Number(port), '127.0.0.1'), socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `http://${host}`,
    urlWithPassword: `http://${USER}:${encodeURIComponent(PASSWORD)}@${host}`,
    authorization,
    passed,
    close: () => server.close().closeAllConnections(),
  };
}
