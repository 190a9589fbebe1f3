import assert from 'node:assert/strict';
import { isPrivateHost } from '../../src/permissions/addresses.js';
import { endpointOf, matchesHost } from '../../src/permissions/endpoints.js';
import { FETCHER, Guarded } from '../support/guarded.js';

// Nothing here opens a connection: the chain is only told what a name resolved to.
const PUBLIC = ['203.0.113.7'];
const hostOf = (text: string): string => endpointOf(`http://${text}/`)!.host;

function request(chat: Guarded, url: string, addresses: string[]): Promise<boolean> {
  const { guardRequest } = chat.chain.forTool(FETCHER, chat.newCall());
  return guardRequest({ url: new URL(url), addresses }).then(
    () => true,
    () => false,
  );
}

describe('network permissions', () => {
  it('classes addresses, however they are written', () => {
    const inward = `127.0.0.1 127.1 0x7f000001 2130706433 0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1
      [::1] [::] [::ffff:127.0.0.1] [::ffff:a00:1] [64:ff9b::10.0.0.1] [fd00::1] [fe80::1] localhost LOCALHOST. a.localhost wiki nas.local`;
    for (const host of inward.split(/\s+/)) assert.ok(isPrivateHost(hostOf(host)), host);
    for (const host of [
      '203.0.113.7',
      '172.32.0.1',
      '[2001:db8::1]',
      '[64:ff9b::203.0.113.7]',
      'example.org',
      'localhost.example.org',
    ])
      assert.ok(!isPrivateHost(hostOf(host)), host);
    assert.ok(isPrivateHost('fe80::1%eth0'));
  });

  it('matches whole host names, and a port only if one is given', () => {
    const matches = (pattern: string, url: string): boolean => matchesHost(pattern, endpointOf(url)!);
    assert.ok(matches('Example.org', 'https://example.org.:8443/'));
    assert.ok(matches('*.example.org', 'https://a.b.example.org/'));
    assert.ok(matches('https://example.org/', 'https://example.org/a'));
    assert.ok(matches('::1', 'http://[::1]:80/'));
    assert.ok(matches('例子.example', 'http://例子.example/'));
    assert.ok(!matches('example.org', 'https://a.example.org/'));
    assert.ok(!matches('*.example.org', 'https://notexample.org/'));
    assert.ok(!matches('example.org', 'https://example.org@other.example/'));
    assert.ok(!matches('localhost:3000', 'http://localhost:3001/'));
  });

  it('lets "once" cover the host for the rest of the call, and asks again at a redirect', async () => {
    const chat = new Guarded();
    chat.answer = 'once';
    const { approve, guardRequest } = chat.chain.forTool(FETCHER, chat.newCall());
    await approve({ urls: ['https://example.org/a'] });
    for (const url of ['https://example.org/a', 'https://example.org/b', 'https://other.example/'])
      await guardRequest({ url: new URL(url), addresses: PUBLIC });
    assert.deepEqual(
      chat.asked.flatMap(({ subjects }) => subjects),
      ['https://example.org/a', 'https://other.example/'],
    );
  });

  it('needs leave of its own for a private address, also behind a granted name', async () => {
    const chat = new Guarded({
      flags: { permissions: ['network'] },
      grants: [{ kind: 'host', scope: 'chat', host: 'example.org' }],
      settings: { rules: { allow: [{ host: '*' }, { tool: 'web_fetch' }] } },
    });
    assert.equal(await request(chat, 'https://example.org/', PUBLIC), true);
    assert.equal(await request(chat, 'https://example.org/', [...PUBLIC, '10.0.0.5']), false);
    chat.answer = 'chat';
    await request(chat, 'http://localhost:3000/', ['127.0.0.1']);
    chat.answer = 'deny';
    assert.equal(await request(chat, 'http://localhost:3000/b', ['127.0.0.1']), true);
    assert.equal(await request(chat, 'http://localhost:3001/', ['127.0.0.1']), false);
  });

  it('lets the flags cover a named host and the configured services', async () => {
    const settings = {
      services: { arxiv: { baseUrl: 'http://127.0.0.1:4000' } },
      databases: { a: { url: 'postgres://me@localhost/x' } },
    };
    const chat = new Guarded({ flags: { permissions: ['network'], hosts: ['10.0.0.5'] }, settings });
    for (const url of ['http://127.0.0.1:4000/api', 'postgres://localhost:5432/x', 'http://10.0.0.5:81/'])
      assert.equal(await chat.outcome(FETCHER, { urls: [url] }), 'passes', url);
    assert.equal(await chat.outcome(FETCHER, { urls: ['http://127.0.0.1:4001/'] }), 'asks');
  });

  it('applies deny rules to each request, by name and by address', async () => {
    const rules = { deny: [{ host: '*.example.org' }, { host: PUBLIC[0] }] };
    const chat = new Guarded({ flags: { permissions: ['network'] }, settings: { rules } });
    assert.equal(await request(chat, 'https://a.example.org/', []), false);
    assert.equal(await request(chat, 'https://other.example/', PUBLIC), false);
    assert.equal(await request(chat, 'https://other.example/', ['203.0.113.8']), true);
    assert.deepEqual(chat.asked, []);
  });
});
