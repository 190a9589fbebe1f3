import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const CALL = new RegExp(String.raw`(?:\bl10n\.t|(?<![\w.$]|function )t)\(\s*(${STRING})?`, 'g');

const read = (file: string): string => readFileSync(file, 'utf8');
const readJson = (file: string): Record<string, string> => JSON.parse(read(file));
const filesIn = (folder: string, pattern: RegExp): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => path.join(folder, name));
const placeholders = (text: string): string[] => [...new Set(text.match(/\{\d+\}/g))].sort();

function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/\\(.)/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped));
}

describe('Simplified Chinese', () => {
  const calls = [...filesIn('src/vscode', /\.ts$/), ...filesIn('webview', /\.tsx?$/)].flatMap((file) =>
    [...read(file).matchAll(CALL)].map(([, literal]) => ({ file, english: literal && unquote(literal) })),
  );
  const entries = filesIn('l10n/zh-cn', /\.json$/).flatMap((file) =>
    Object.entries(readJson(file)).map(([english, chinese]) => ({ file, english, chinese })),
  );

  it('covers every text of the editor and the sidebar', () => {
    const translated = new Set(entries.map(({ english }) => english));
    assert.ok(calls.some(({ english }) => english === 'Accept edit'));
    const missing = calls.filter(({ english }) => !english || !translated.has(english));
    assert.deepEqual(
      missing.map(({ file, english }) => `${file}: ${english ?? 'a text that is not a plain literal'}`),
      [],
    );
  });

  it('has no text that nothing shows', () => {
    const used = new Set(calls.map(({ english }) => english));
    assert.deepEqual(
      entries.filter(({ english }) => !used.has(english)),
      [],
    );
  });

  it('keeps the placeholders of each text', () => {
    for (const { english, chinese } of entries)
      assert.deepEqual(placeholders(chinese), placeholders(english), english);
  });

  it('covers every text of the manifest', () => {
    const keys = new Set([...read('package.json').matchAll(/"%([\w.-]+)%"/g)].map(([, key]) => key));
    for (const file of ['package.nls.json', 'package.nls.zh-cn.json'])
      assert.deepEqual(new Set(Object.keys(readJson(file))), keys, file);
  });
});
