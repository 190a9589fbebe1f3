import assert from 'node:assert/strict';
import type { Cell } from '../../src/protocol/views.js';
import { sortRows, toClipboardText } from '../../webview/views/cells.js';

const sorted = (cells: Cell[], direction: 1 | -1): Cell[] =>
  sortRows(
    cells.map((cell) => [cell]),
    0,
    direction,
  ).flat();

describe('table cells', () => {
  it('sorts numbers by value, with empty cells last', () => {
    assert.deepEqual(sorted([10, null, -2, '9.5', 0.25], 1), [-2, 0.25, '9.5', 10, null]);
    assert.deepEqual(sorted([10, null, -2], -1), [10, -2, null]);
  });

  it('tells apart integers that are equal as doubles', () => {
    const ids = ['-9007199254740993', '-9007199254740992', '9007199254740992', '9007199254740993'];
    assert.deepEqual(sorted(ids.toReversed(), 1), ids);
  });

  it('copies text as text, and numbers as numbers', () => {
    assert.equal(
      toClipboardText([
        ['=1+1', -3, '-4.50'],
        ['a\tb', null, 'say "hi"'],
      ]),
      `'=1+1\t-3\t-4.50\n"a\tb"\t\t"say ""hi"""`,
    );
  });
});
