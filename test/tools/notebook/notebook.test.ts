import assert from 'node:assert/strict';
import { cellEditor } from '../../../src/tools/notebook/edit-cells.js';
import { codeCell, notebookText } from '../../support/notebook.js';
import { projectWith } from '../../support/project.js';

const printed = (text: string): object => ({ name: 'stdout', output_type: 'stream', text: [text] });

describe('notebooks', () => {
  it('reads as cells, with bounded outputs and no picture bytes', async () => {
    const plot = {
      output_type: 'display_data',
      data: { 'image/png': 'A'.repeat(50_000), 'text/plain': ['<Figure>'] },
    };
    const error = {
      output_type: 'error',
      ename: 'KeyError',
      evalue: "'x'",
      traceback: ["\u001b[31mKeyError\u001b[0m: 'x'"],
    };
    const cells = [
      { cell_type: 'markdown', source: '# Title' },
      codeCell('a\nb', [printed('1%\r100%\n'), plot, error]),
      codeCell('c', [printed('row\n'.repeat(9000))]),
    ];
    const { text } = await (
      await projectWith({ 'a.ipynb': notebookText(cells) })
    ).run('read_file', { path: 'a.ipynb' });
    assert.ok(
      text.includes(
        "--- cell 0 (markdown)\n# Title\n--- cell 1 (code)\na\nb\n--- output\n100%\n<Figure>\n[image/png]\nKeyError: 'x'\n",
      ),
      text,
    );
    assert.match(text, /characters cut/);
    assert.ok(text.length < 2000);
  });

  for (const [layout, indent, ending] of [
    ['Jupyter', 1, '\n'],
    ['Windows', 2, '\r\n'],
    ['one-line', 0, '\n'],
  ] as const) {
    it(`changes only the named cells of a ${layout} file`, async () => {
      // Parsing and writing again would spell these two differently.
      const file = (cells: object[]): string =>
        notebookText(cells, indent).replaceAll('\n', ending).replace('"ONE"', '1.0').replace('é', '\\u00e9');
      const kept = codeCell('é = "]},"', [
        { output_type: 'display_data', data: { 'application/json': 'ONE' } },
      ]);
      const p = await projectWith({
        'a.ipynb': file([codeCell('gone'), kept, codeCell('old', [printed('stale')])]),
      });
      const edits = [
        { action: 'delete', cell: 0 },
        { action: 'replace', cell: 2, source: 'new\nlines' },
      ];
      await p.run('notebook_edit', { path: 'a.ipynb', edits });
      assert.equal(await p.text('a.ipynb'), file([kept, codeCell('new\nlines', [], 'old')]));
    });
  }

  it('creates a notebook, inserts cells and changes their type', async () => {
    const p = await projectWith({});
    await p.run('notebook_edit', {
      path: 'a.ipynb',
      edits: [
        { action: 'insert', source: 'a' },
        { action: 'insert', source: 'c' },
      ],
    });
    await p.run('notebook_edit', {
      path: 'a.ipynb',
      edits: [
        { action: 'insert', cell: 1, source: 'b' },
        { action: 'replace', cell: 1, source: 'C', cell_type: 'markdown' },
      ],
    });
    const { cells } = JSON.parse(await p.text('a.ipynb')) as { cells: { id: string }[] };
    const code = { cell_type: 'code', execution_count: null, metadata: {}, outputs: [] };
    assert.deepEqual(
      cells.map(({ id, ...cell }) => cell),
      [
        { ...code, source: ['a'] },
        { ...code, source: ['b'] },
        { cell_type: 'markdown', metadata: {}, source: ['C'] },
      ],
    );
    assert.equal(new Set(cells.map(({ id }) => id)).size, 3);
  });

  it('does not edit another cell that has moved into the place of the one meant', () => {
    const apply = cellEditor([{ action: 'delete', cell: 0 }]);
    apply(notebookText([codeCell('a')]));
    assert.throws(() => apply(notebookText([codeCell('new'), codeCell('a')])), /changed or moved/);
  });

  it('names what is wrong with a call or a file', async () => {
    const p = await projectWith({ 'a.ipynb': notebookText([codeCell('a')]), 'bad.ipynb': '<<<<<<< HEAD\n{' });
    const edit = async (path: string, change: object): Promise<string> =>
      (await p.run('notebook_edit', { path, edits: [change] })).text;
    assert.match(await edit('a.ipynb', { action: 'delete', cell: 1 }), /no cell 1: the notebook has 1/);
    assert.match(await edit('a.ipynb', { action: 'replace', cell: 0 }), /give its source/);
    assert.match(await edit('bad.ipynb', { action: 'delete', cell: 0 }), /not valid JSON/);
    assert.match(
      (await p.run('read_file', { path: 'bad.ipynb' })).text,
      /not valid JSON[^]*raw text follows.\]\n<<<<<<< HEAD/,
    );
  });
});
