import assert from 'node:assert/strict';
import { projectWith } from '../../support/project.js';
import { standIn, type Answer, type SeenRequest } from '../../support/stand-in.js';

const KEY = 'key-for-the-stand-in';

/** Searches a stand-in that gives these answers in turn, and the last from then on. */
async function search(
  engine: string,
  answers: Answer[],
  args = {},
): Promise<{ ok?: boolean; text: string; view?: unknown; requests: SeenRequest[] }> {
  const server = await standIn(() => answers[Math.min(server.requests.length, answers.length) - 1]);
  const settings = {
    webSearch: engine,
    services: { [engine]: { baseUrl: server.url, apiKeyEnv: 'TILLER_TEST_SEARCH_KEY' } },
  };
  const result = await (
    await projectWith({}, { settings })
  ).run('web_search', { query: 'vector clocks', ...args });
  server.close();
  return { ...result, requests: server.requests };
}

async function fails(engine: string, answer: Answer, cause: RegExp): Promise<void> {
  const { ok, text } = await search(engine, [answer]);
  assert.equal(ok, false);
  assert.match(text, cause);
  assert.doesNotMatch(text, new RegExp(`no results|${KEY}`, 'i'));
}

const ducks = (results: string): Answer => ({
  body: `<html><body><div id="links">${results}</div></body></html>`,
});
const duck = (href: string, title: string, more = ''): string =>
  `<div class="result web-result ${more}"><h2><a href="${href}">${title}</a></h2><a class="result__snippet">About <b>clocks</b> &amp; time</a></div>`;

describe('web_search', () => {
  beforeEach(() => void (process.env.TILLER_TEST_SEARCH_KEY = KEY));
  after(() => delete process.env.TILLER_TEST_SEARCH_KEY);

  it('searches DuckDuckGo with no key, unwraps its links and drops its ads', async () => {
    const page = ducks(
      duck('https://ads.example/', 'Buy', 'result--ad') +
        duck('//duckduckgo.com/l/?uddg=https%3A%2F%2Fexample.org%2Fa%3Fb%3D1&amp;rut=x', 'Clocks') +
        duck('javascript:void(0)', 'Bad'),
    );
    const { text, view, requests } = await search('duckduckgo', [page], { query: '!w 向量 clocks' });
    assert.deepEqual(view, {
      kind: 'links',
      links: [{ title: 'Clocks', url: 'https://example.org/a?b=1', snippet: 'About clocks & time' }],
    });
    assert.match(text, /<untrusted[^]*Clocks[^]*<\/untrusted>/);
    assert.deepEqual([requests[0]?.method, requests[0]?.path], ['POST', '/html/']);
    assert.equal(new URLSearchParams(requests[0]?.body).get('q'), 'w 向量 clocks');
  });

  it('searches Brave with its key', async () => {
    const results = [
      { title: 'Clocks', url: 'https://example.org/', description: 'It&#x27;s <strong>time</strong>' },
    ];
    const { text, requests } = await search('brave', [{ json: { web: { results } } }], { max_results: 99 });
    assert.match(text, /1\. Clocks\nhttps:\/\/example.org\/\nIt's time/);
    const [{ path, query, headers }] = requests as [SeenRequest];
    assert.deepEqual(
      [path, query.q, query.count, headers['x-subscription-token']],
      ['/res/v1/web/search', 'vector clocks', '20', KEY],
    );
  });

  it('searches Tavily with its key', async () => {
    const { text, requests } = await search(
      'tavily',
      [{ json: { results: [{ title: 'Clocks', url: 'https://example.org/', content: 'Tick' }] } }],
      { max_results: 3 },
    );
    assert.match(text, /Clocks\n.*\nTick/);
    assert.equal(requests[0]?.headers.authorization, `Bearer ${KEY}`);
    assert.deepEqual(JSON.parse(requests[0]?.body ?? ''), { query: 'vector clocks', max_results: 3 });
  });

  it('searches SearXNG, and keeps to the number asked for', async () => {
    const results = [1, 2, 3].map((at) => ({
      title: `Hit ${at}`,
      url: `https://example.org/${at}`,
      publishedDate: null,
    }));
    const { text, requests } = await search(
      'searxng',
      [{ json: { results, unresponsive_engines: [['bing', 'timeout']] } }],
      { max_results: 2 },
    );
    assert.deepEqual(text.match(/Hit \d/g), ['Hit 1', 'Hit 2']);
    assert.deepEqual(requests[0]?.query, { q: 'vector clocks', format: 'json' });
  });

  it('says "no results" when there really are none', async () => {
    const empty = {
      duckduckgo: ducks('<div class="no-results"></div>'),
      brave: { json: { type: 'search' } },
      tavily: { json: { results: [] } },
      searxng: { json: { results: [] } },
    };
    for (const [engine, answer] of Object.entries(empty)) {
      const { ok, text } = await search(engine, [answer]);
      assert.equal(ok, true);
      assert.match(text, /found no results/);
    }
  });

  it('reports a block as a block', async () => {
    await fails(
      'duckduckgo',
      { status: 202, body: '<form id="challenge-form"></form>' },
      /blocked.*another provider/,
    );
    await fails(
      'duckduckgo',
      { body: '<html><body>Sign in to the hotel network</body></html>' },
      /not a list of results/,
    );
    await fails('searxng', { status: 403, body: 'Forbidden' }, /search\.formats/);
    await fails(
      'searxng',
      { json: { results: [], unresponsive_engines: [['google', 'CAPTCHA']] } },
      /google: CAPTCHA/,
    );
  });

  it('reports a missing or bad key and a spent quota', async () => {
    const error = { code: 'SUBSCRIPTION_TOKEN_INVALID', detail: `${KEY} is invalid` };
    await fails(
      'brave',
      { status: 422, json: { type: 'ErrorResponse', error } },
      /refused the API key.*\[key\] is invalid/,
    );
    await fails(
      'tavily',
      { status: 401, json: { detail: { error: 'Unauthorized' } } },
      /refused the API key/,
    );
    await fails(
      'tavily',
      { status: 432, json: { detail: { error: 'Over the plan' } } },
      /quota is spent.*Over the plan/,
    );
    delete process.env.TILLER_TEST_SEARCH_KEY;
    await fails('brave', {}, /needs an API key/);
  });

  it('waits out a short rate limit, and reports a long one', async () => {
    const limited = (seconds: string): Answer => ({
      status: 429,
      headers: { 'retry-after': seconds },
      body: '',
    });
    const { ok, requests } = await search('tavily', [limited('1'), { json: { results: [] } }]);
    assert.equal(ok, true);
    assert.ok(requests[1]!.at - requests[0]!.at >= 990);
    await fails('tavily', limited('120'), /rate limit \(HTTP 429\)\. Try again in 120 s/);
    await fails('tavily', limited('0'), /rate limit/);
  });

  it('names what came instead of data', async () => {
    await fails('tavily', { body: '' }, /empty reply/);
    await fails(
      'tavily',
      { body: '<html><title>Sign in</title>' },
      /HTML page titled "Sign in" instead of data/,
    );
    await fails(
      'tavily',
      { status: 502, body: '<html><title>Bad Gateway</title>' },
      /server error \(HTTP 502: an HTML page titled "Bad Gateway"/,
    );
    await fails('tavily', { body: '{"results": [' }, /not valid JSON/);
    await fails('tavily', { json: { results: 3 } }, /unexpected form/);
  });

  it('says which setting SearXNG needs', async () => {
    const { text } = await (
      await projectWith({}, { settings: { webSearch: 'searxng' } })
    ).run('web_search', { query: 'a' });
    assert.match(text, /tiller\.services\.searxng\.baseUrl/);
  });
});
