import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { AGENT_PHRASE, agentTextTranslator } from '../src/protocol/agent-text.js';

const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const CALL = new RegExp(String.raw`(?:\bl10n\.t|(?<![\w.$]|function )t)\(\s*(${STRING})?`, 'g');

const read = (file: string): string => readFileSync(file, 'utf8');
const readJson = (file: string): Record<string, string> => JSON.parse(read(file));
const filesIn = (folder: string, pattern: RegExp): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => path.join(folder, name));
const placeholders = (text: string): string[] => [...new Set(text.match(/\{\d+\}/g))].sort();
/** The runs of words between a phrase's placeholders. */
const wordsOf = (phrase: string): string[] => phrase.split(/[\s(:]*\{\d+\}[\s):]*/);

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
      entries.filter(({ english }) => !used.has(english) && !english.startsWith(AGENT_PHRASE)),
      [],
    );
  });

  it('has only phrases that the agent still writes', () => {
    const sources = filesIn('src', /\.ts$/).map((file) => read(file).replace(/['`] \+\s+['`]|\\/g, ''));
    const stale = entries
      .filter(({ english }) => english.startsWith(AGENT_PHRASE))
      .map(({ english }) => english.slice(AGENT_PHRASE.length))
      .filter(
        (phrase) => !sources.some((source) => wordsOf(phrase).every((words) => source.includes(words))),
      );
    assert.deepEqual(stale, [], 'Reword these in l10n/zh-cn/agent.json as they now stand in src.');
  });

  it("translates the agent's phrases, and leaves a provider's words as they are", () => {
    const translate = agentTextTranslator(readJson('l10n/zh-cn/agent.json'));
    assert.equal(
      translate('gpt-4.1 failed (500): It costs $1 {0}. Try again, or pick another model.'),
      'gpt-4.1 请求失败（500）：It costs $1 {0}. 请重试，或换一个模型。',
    );
    assert.equal(
      translate('Could not reach a$&b:80 from box: it broke'),
      '无法从 box 连接到 a$&b:80：it broke',
    );
    assert.equal(
      translate('The user allowed it once, and read-only commands always'),
      '你已允许一次，并始终允许只读命令',
    );
    assert.equal(agentTextTranslator({})('Try again.'), 'Try again.');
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
