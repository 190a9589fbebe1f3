import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { projectWith } from '../../support/project.js';

const PLACES = [
  {
    name: 'Paris',
    latitude: 48.85,
    longitude: 2.35,
    admin1: 'Île-de-France',
    country: 'France',
    country_code: 'FR',
  },
  {
    name: 'Paris',
    latitude: 33.66,
    longitude: -95.56,
    admin1: 'Texas',
    country: 'United States',
    country_code: 'US',
  },
  { name: '北京', latitude: 39.91, longitude: 116.4, country: '中国', language: 'zh' },
];

function search(query: URLSearchParams): object {
  const results = PLACES.filter(
    ({ name, language = 'en' }) => name === query.get('name') && language === query.get('language'),
  );
  return results.length > 0 ? { results } : { generationtime_ms: 0.1 };
}

function forecast(query: URLSearchParams): object {
  const degrees = query.get('temperature_unit') === 'fahrenheit' ? '°F' : '°C';
  const days = <T>(...values: T[]): T[] => values.slice(0, Number(query.get('forecast_days')));
  return {
    timezone: 'Europe/Paris',
    current: { time: '2025-03-01T14:00', weather_code: 61, temperature_2m: 0, apparent_temperature: -2.5 },
    current_units: { temperature_2m: degrees, apparent_temperature: degrees },
    daily: {
      time: days('2025-03-01', '2025-03-02', '2025-03-03'),
      weather_code: days(0, 95, 3),
      temperature_2m_min: days(-1, null, 2),
    },
    daily_units: { temperature_2m_min: degrees },
  };
}

describe('get_weather', () => {
  let asked: URLSearchParams;
  let fault: [status: number, body: string] | undefined;
  const service = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://stand-in');
    asked = searchParams;
    const [status, body] = fault ?? [
      200,
      JSON.stringify((pathname === '/v1/search' ? search : forecast)(searchParams)),
    ];
    response.writeHead(status, { 'retry-after': '60' }).end(body);
  });
  before(() => once(service.listen(0, '127.0.0.1'), 'listening'));
  beforeEach(() => (fault = undefined));
  after(() => service.close().closeAllConnections());

  async function weather(args: object): Promise<{ ok?: boolean; text: string }> {
    const standIn = { baseUrl: `http://127.0.0.1:${(service.address() as AddressInfo).port}` };
    const project = await projectWith(
      {},
      { settings: { services: { geocoding: standIn, forecast: standIn } } },
    );
    return project.run('get_weather', args);
  }

  it('reports now and each day in local time, with namesakes and the credit', async () => {
    const { text } = await weather({ location: 'Paris', days: 2 });
    assert.match(text, /Paris, Île-de-France, France/);
    assert.match(text, /14:00, Europe\/Paris\): light rain, 0 °C, feels like -2.5 °C/);
    assert.match(text, /2025-03-01 \| clear \| -1 °C.*\n.*2025-03-02 \| thunderstorm \| unknown/);
    assert.doesNotMatch(text, /2025-03-03/);
    assert.match(text, /Other places of this name: Paris, Texas/);
    assert.match(text, /\[Weather data by Open-Meteo\.com\]\(https:\/\/open-meteo\.com\/\)/);
    assert.equal(asked.get('timezone'), 'auto');
  });

  it('finds a place by region, country code, Chinese name or coordinates', async () => {
    const latitudes = {
      'Paris, texas, USA': '33.66',
      'Paris, Ile de France': '48.85',
      北京: '39.91',
      '-33.9, 18.4': '-33.9',
    };
    for (const [location, latitude] of Object.entries(latitudes)) {
      assert.match((await weather({ location, units: 'imperial' })).text, /0 °F/);
      assert.equal(asked.get('latitude'), latitude);
    }
  });

  it('never answers for another place than was asked', async () => {
    assert.match((await weather({ location: 'Atlantis' })).text, /No place named "Atlantis"/);
    assert.match(
      (await weather({ location: 'Paris, Ontario' })).text,
      /No "Paris" was found in Ontario.*Paris, Texas/,
    );
    assert.match((await weather({ location: '116.4, 39.9' })).text, /latitude \(-90 to 90\) first/);
  });

  const faults: [number, string, RegExp][] = [
    [400, '{"error":true,"reason":"Parameter count must be between 1 and 100"}', /count must be between/],
    [429, '{"error":true,"reason":"Daily API request limit exceeded"}', /429|limit/],
    [200, '<html><title>Hotel Wi-Fi</title></html>', /instead of data/],
    [200, '', /empty reply/],
  ];
  for (const [status, body, cause] of faults) {
    it(`names the cause of ${status} ${body.slice(0, 20) || 'with no body'}`, async () => {
      fault = [status, body];
      const { ok, text } = await weather({ location: 'Paris' });
      assert.equal(ok, false);
      assert.match(text, cause);
    });
  }
});
