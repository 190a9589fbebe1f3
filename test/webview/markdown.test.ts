import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BlockParser, type Block } from '../../webview/markdown/blocks.js';
import { linkedLocation, parseLocation, PATH_IN_PROSE } from '../../webview/markdown/paths.js';

/** Line numbers depend on where a parse began, and nothing is drawn from them. */
const drawn = (blocks: Block[]): string =>
  JSON.stringify(blocks, (key, value) => (key === 'map' ? undefined : value));

const LINES = [
  '',
  '',
  '# Title',
  'text',
  '1. one',
  '2. two',
  '- item',
  '  - inner',
  '  more',
  '    code',
  '```',
  '```js',
  '> quote',
  '| a | b |',
  '|---|---|',
  '---',
  '===',
  '[ref]: http://a.test',
  'see [ref]',
  '**注意：**这是',
];

describe('streamed Markdown', () => {
  it('ends as the whole text would, however it was cut', () => {
    const lines = fc.array(fc.constantFrom(...LINES), { maxLength: 14 });
    const property = fc.property(
      lines,
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 9 }),
      (parts, ending, step) => {
        const text = parts.join(ending);
        const parser = new BlockParser();
        for (let end = 0; end < text.length; end += step) parser.parse(text.slice(0, end), false);
        assert.equal(drawn(parser.parse(text, true)), drawn(new BlockParser().parse(text, true)));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it('parses a finished block only once', () => {
    const parser = new BlockParser();
    const [first] = parser.parse('One.\n\nTwo.\n\nThr', false);
    assert.equal(parser.parse('One.\n\nTwo.\n\nThree.\n\nFour.', false)[0], first);
  });

  it('starts afresh when a retry withdraws the text', () => {
    const parser = new BlockParser();
    parser.parse('One.\n\nTwo.\n\nThr', false);
    assert.equal(drawn(parser.parse('Other', false)), drawn(new BlockParser().parse('Other', false)));
  });

  it('bolds Chinese that ends in punctuation, and takes no file name for a web address', () => {
    const types = (text: string): string[] =>
      new BlockParser().parse(text, true)[0]![1]!.children!.map(({ type }) => type);
    assert.ok(types('**注意：**这是').includes('strong_open'));
    assert.deepEqual(types('see README.md <b>now</b>'), ['text']);
  });
});

describe('paths in a reply', () => {
  it('reads lines and pages as models write them', () => {
    for (const text of ['src/a.ts:12', 'src/a.ts:12:3', 'src/a.ts:12-20', 'src/a.ts#L12', 'src/a.ts#L12-L20'])
      assert.deepEqual(parseLocation(text), { path: 'src/a.ts', line: 12 });
    assert.deepEqual(linkedLocation('my%20paper.pdf#page=3'), { path: 'my paper.pdf', page: 3 });
    assert.deepEqual(linkedLocation('C:/work/a.ts:4'), { path: 'C:/work/a.ts', line: 4 });
  });

  it('finds them in prose, without its punctuation', () => {
    const found = 'See src/a.ts:3, then (b.test.js).'.split(PATH_IN_PROSE).filter((_, index) => index % 2);
    assert.deepEqual(found, ['src/a.ts:3', 'b.test.js']);
  });

  it('follows no link that would run something', () => {
    for (const href of ['command:workbench.action.quit', 'vscode://some.extension/run', '#heading'])
      assert.equal(linkedLocation(href), undefined);
  });
});
