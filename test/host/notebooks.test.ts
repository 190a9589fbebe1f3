import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.js';
import { closeEditors, folderWith, runTool, setUserSetting, tiller } from '../support/in-host.js';
import { codeCell, notebookText } from '../support/notebook.js';

/** A kernel that shouts a cell's text, fails on `raise`, and runs `forever` until it is interrupted. */
function shoutingKernel(log: string[]): vscode.NotebookController {
  return vscode.notebooks.createNotebookController(
    'shout',
    'jupyter-notebook',
    'Shout',
    function (cells, _, controller) {
      for (const cell of cells) {
        const source = cell.document.getText();
        const execution = controller.createNotebookCellExecution(cell);
        log.push(source);
        execution.start(Date.now());
        execution.token.onCancellationRequested(() => {
          log.push('interrupted');
          execution.end(false, Date.now());
        });
        if (source === 'forever') continue;
        const item =
          source === 'raise'
            ? vscode.NotebookCellOutputItem.error({ name: 'ValueError', message: 'bad' })
            : vscode.NotebookCellOutputItem.stdout(source.toUpperCase());
        // The handler returns before the cell ends, as some real kernels' do.
        setTimeout(
          () =>
            void execution
              .replaceOutput(new vscode.NotebookCellOutput([item]))
              .then(() => execution.end(source !== 'raise', Date.now())),
          100,
        );
      }
    },
  );
}

async function open(...sources: string[]): Promise<{ path: string; notebook: vscode.NotebookDocument }> {
  const path = (await folderWith({ 'a.ipynb': notebookText(sources.map((source) => codeCell(source))) }))(
    'a.ipynb',
  );
  const notebook = await vscode.workspace.openNotebookDocument(vscode.Uri.file(path));
  await vscode.window.showNotebookDocument(notebook);
  return { path, notebook };
}

async function typeInto(notebook: vscode.NotebookDocument, index: number, text: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.insert(notebook.cellAt(index).document.uri, new vscode.Position(0, 0), text);
  await vscode.workspace.applyEdit(edit);
  await eventually(() => assert.ok(notebook.isDirty));
}

describe('notebooks in the editor', () => {
  const log: string[] = [];
  let kernel: vscode.NotebookController;
  const selectKernel = (): Thenable<unknown> =>
    vscode.commands.executeCommand('notebook.selectKernel', { id: 'shout', extension: 'tiller.tiller' });

  before(async () => {
    kernel = shoutingKernel(log);
    await setUserSetting('tiller.rules', { allow: [{ tool: 'notebook_run' }] });
  });
  after(async () => {
    kernel.dispose();
    await setUserSetting('tiller.rules', undefined);
  });
  afterEach(async () => {
    log.length = 0;
    await closeEditors();
  });

  it('reads unsaved cells, and keeps them when another cell is edited through review', async () => {
    const { reviews } = await tiller();
    const { path, notebook } = await open('a', 'b');
    await typeInto(notebook, 0, 'typed ');
    assert.match((await runTool('read_file', { path })).text, /cell 0 \(code\)\ntyped a\n/);

    const result = runTool(
      'notebook_edit',
      { path, edits: [{ action: 'replace', cell: 1, source: 'new' }] },
      { acceptsEdits: false },
    );
    reviews.accept(await eventually(() => reviews.target()!.id));
    assert.match((await result).text, /Unsaved changes .* were saved/);
    const { cells } = JSON.parse(readFileSync(path, 'utf8')) as { cells: object[] };
    assert.deepEqual(cells, [codeCell('typed a', [], 'a'), codeCell('new', [], 'b')]);
    await eventually(() => assert.equal(notebook.cellAt(1).document.getText(), 'new'));
  });

  it('runs cells on the kernel, and stops at the first that fails', async () => {
    const { path } = await open('a', 'raise', 'c');
    await selectKernel();
    const { ok, text } = await runTool('notebook_run', { path });
    assert.deepEqual([ok, text], [false, '--- cell 0\nA\n--- cell 1 failed\nValueError: bad\nNot run: 2.']);
    assert.equal(
      (await runTool('notebook_run', { path, cells: [0, 0] })).text,
      '--- cell 0\nA\n--- cell 0\nA',
    );
    assert.deepEqual(log, ['a', 'raise', 'a', 'a']);
  });

  it('runs the new code right after an edit, again and again', async () => {
    const { path } = await open('old');
    await selectKernel();
    for (const source of ['one', 'two']) {
      await runTool('notebook_edit', { path, edits: [{ action: 'replace', cell: 0, source }] });
      assert.equal((await runTool('notebook_run', { path })).text, `--- cell 0\n${source.toUpperCase()}`);
    }
  });

  it('interrupts the kernel on Stop', async () => {
    const { path } = await open('forever');
    await selectKernel();
    const stop = new AbortController();
    const running = (await tiller()).host.notebooks!.run(path, [0], stop.signal);
    await eventually(() => assert.deepEqual(log, ['forever']));
    stop.abort(new Error('Stopped'));
    await assert.rejects(running, /Stopped/);
    await eventually(() => assert.deepEqual(log, ['forever', 'interrupted']));
  });
});
