import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { findHitsAndLegacy } from '../../../src/tools/files/search/legacy.js';
import { projectWith } from '../../support/project.js';

const TREE = {
  '.gitignore': 'dist/\n*.gen.ts\n',
  '.env': 'needle',
  '.git/config': 'needle',
  '.github/ci.yml': 'needle',
  'dist/a.ts': 'needle',
  'node_modules/x/a.ts': 'needle',
  'src/a.gen.ts': 'needle',
  'src/a.ts': 'hay\r\n  needle\r\n',
  'src/deep/b.js': 'needle',
};

describe('grep', () => {
  it('leaves out ignored and secret files, whatever the glob', async () => {
    const p = await projectWith(TREE);
    const grep = async (args: object): Promise<string> =>
      (await p.run('grep', { pattern: 'needle$', ...args })).text;
    const all = '.github/ci.yml:1: needle\nsrc/a.ts:2: needle\nsrc/deep/b.js:1: needle';
    assert.deepEqual([await grep({}), await grep({ glob: '**/*' })], [all, all]);
    assert.equal(await grep({ glob: '*.ts' }), 'src/a.ts:2: needle');
    assert.equal(await grep({ path: 'src', glob: 'src/**/*.{js,jsx}' }), 'src/deep/b.js:1: needle');
    assert.equal(await grep({ path: 'dist' }), 'dist/a.ts:1: needle');
    assert.equal(await grep({ path: 'node_modules' }), 'node_modules/x/a.ts:1: needle');
    assert.equal(await grep({ glob: '*.rs' }), 'No matches.');
  });

  it('finds and shows text in every encoding', async () => {
    const p = await projectWith({
      gbk: iconv.encode('x\n# 中文 note\n', 'gbk'),
      latin: iconv.encode('café note', 'windows-1252'),
      utf16: iconv.encode('\uFEFF中文 note', 'utf-16le'),
      utf8: '中文 note',
    });
    const lines = ['gbk:2: # 中文 note', 'latin:1: café note', 'utf16:1: 中文 note', 'utf8:1: 中文 note'];
    for (const pattern of ['中文|café', 'note', '(中文|café)(?= )'])
      assert.equal((await p.run('grep', { pattern })).text, lines.join('\n'));
  });

  it('knows each file that is not UTF-8, and no other', async () => {
    const byte = fc.constantFrom(
      0x0a,
      0x0d,
      0x41,
      0x80,
      0x8f,
      0x90,
      0xa0,
      0xbf,
      0xc0,
      0xc2,
      0xe0,
      0xe4,
      0xed,
      0xf0,
      0xf4,
      0xf5,
    );
    const piece = fc.oneof(
      byte.map((value) => [value]),
      fc.constantFrom('é', '中', '😀').map((text) => [...Buffer.from(text)]),
    );
    const samples = fc
      .sample(fc.array(piece, { maxLength: 4 }), { seed: 3, numRuns: 1000 })
      .map((pieces) => Buffer.from(pieces.flat()));
    const p = await projectWith(Object.fromEntries(samples.entries()));
    const searcher = { host: p.host, pattern: '无', signal: new AbortController().signal };
    const { hits, legacy } = await findHitsAndLegacy(searcher, [p.root], () => true);
    assert.deepEqual(hits, []);
    assert.deepEqual(
      new Set([...legacy].map((file) => Number(path.basename(file)))),
      new Set(samples.flatMap((bytes, index) => (isUtf8(bytes) ? [] : index))),
    );
  });

  it('finds non-ASCII text in long lines, in a file too large to decode, and as plain text', async () => {
    const long = 'x'.repeat(3000);
    const p = await projectWith({
      gbk: iconv.encode(`${long} 计算总价(`, 'gbk'),
      huge: `计算总价( ${long}\n${'x\n'.repeat(11_000_000)}`,
      other: iconv.encode(`${long} 配置文件`, 'gbk'),
    });
    for (const pattern of ['总价', '总价('])
      assert.deepEqual((await p.run('grep', { pattern })).text.match(/^\w+:\d+/gm), ['gbk:1', 'huge:1']);
  });

  it('counts lines that end in CR alone, as read_file does', async () => {
    const p = await projectWith({ mac: 'one\rtwo\rthree\r' });
    assert.equal((await p.run('grep', { pattern: '^two$' })).text, 'mac:2: two');
  });

  it('finds an accent whether it is stored as one character or two', async () => {
    const p = await projectWith({ one: 'caf\u00e9', two: 'cafe\u0301', plain: 'cafe' });
    const found = async (pattern: string): Promise<string[]> =>
      (await p.run('grep', { pattern })).text.match(/^\w+(?=:)/gm) ?? [];
    for (const pattern of ['caf\u00e9+$', 'cafe\u0301'])
      assert.deepEqual(await found(pattern), ['one', 'two']);
    assert.deepEqual(await found('caf[\u00e9]'), ['one']);
  });

  it('takes look-around, a leading dash, several lines, and a broken regex as plain text', async () => {
    const p = await projectWith({ a: 'run(--force)\nnext\n' });
    for (const pattern of ['(?<=run\\()--', '--force', '\\)\\nnext', 'run('])
      assert.match((await p.run('grep', { pattern })).text, /^a:1: run/, pattern);
    assert.match((await p.run('grep', { pattern: 'run(' })).text, /not a valid regex/);
  });

  it('bounds many matches and long lines', async () => {
    const p = await projectWith({
      many: 'needle\n'.repeat(50_000),
      long: `${'a'.repeat(900)} pin ${'b'.repeat(900)}`,
    });
    assert.match(
      (await p.run('grep', { pattern: 'needle' })).text,
      /many:100: needle\n\[100 of 2000 or more matches/,
    );
    assert.match((await p.run('grep', { pattern: 'pin' })).text, /^long:1: …a{59} pin b{136}…$/);
  });

  it('says that it skipped documents', async () => {
    const p = await projectWith({ 'docs/paper.pdf': '%PDF-1.7 needle', 'src/a': '' });
    assert.match(
      (await p.run('grep', { pattern: 'needle' })).text,
      /^No matches.\n\[Skipped the document docs\/paper.pdf.*rag_search/,
    );
    assert.equal((await p.run('grep', { pattern: 'needle', path: 'src' })).text, 'No matches.');
  });

  it('hides what a rule denies, as glob does', async () => {
    const p = await projectWith(
      { 'hr/pay.txt': 'needle', 'a.txt': 'needle' },
      { settings: { rules: { deny: [{ path: 'hr/**' }] } } },
    );
    assert.equal((await p.run('grep', { pattern: 'needle' })).text, 'a.txt:1: needle');
    assert.equal((await p.run('glob', { pattern: '*.txt' })).text, 'a.txt');
  });
});

describe('glob', () => {
  it('matches names at any depth, and paths from the workspace', async () => {
    const p = await projectWith(TREE);
    const glob = async (pattern: string): Promise<string> => (await p.run('glob', { pattern })).text;
    assert.equal(await glob('*'), '.github/ci.yml\n.gitignore\nsrc/a.ts\nsrc/deep/b.js');
    assert.equal(await glob('*.{js,ts}'), 'src/a.ts\nsrc/deep/b.js');
    for (const pattern of ['src/*', './src/*.ts', p.path('src/*')])
      assert.equal(await glob(pattern), 'src/a.ts');
    assert.match(await glob('*.rs'), /^No files match/);
  });

  it('says how many it left out', async () => {
    const p = await projectWith(
      Object.fromEntries(Array.from({ length: 230 }, (_, index) => [`f${index}`, ''])),
    );
    assert.match((await p.run('glob', { pattern: '*' })).text, /\n\[200 of 230\. Narrow/);
  });
});
