import assert from 'node:assert/strict';
import path from 'node:path';
import { ACTIVATION_PROBE } from '../support/activation.js';
import { useEditor, type Editor } from '../support/editor.js';
import { SAMPLE } from '../support/sample-project.js';
import { call } from '../support/scripted-server.js';
import { REPOSITORY } from '../support/vscode/profile.js';
import { activation } from './editor/activation.js';
import { asking } from './editor/asking.js';
import { decisions } from './editor/decisions.js';
import { exampleExtension } from './editor/example-extension.js';
import { families } from './editor/families.js';
import { help } from './editor/help.js';
import { mainJob } from './editor/main-job.js';
import { turn } from './sidebar/steps.js';

const settings = {
  // The terminal draws on a canvas otherwise, where a test cannot read it.
  'terminal.integrated.gpuAcceleration': 'off',
  'breadcrumbs.enabled': false,
};
const EXAMPLE = path.join(REPOSITORY, 'examples/extension');

function run(editor: Editor, groups: ((editor: Editor) => void)[]): void {
  beforeEach(() => editor.write(SAMPLE));
  for (const group of groups) describe(group.name, () => group(editor));
}

describe('in the newest VS Code', () => {
  const editor = useEditor({ files: SAMPLE, settings, extensions: [ACTIVATION_PROBE] });
  run(editor, [activation, mainJob, decisions, asking, help, families]);

  describe('with no folder open', () => {
    it('says to open one, and still answers', async () => {
      await editor.closeFolder();
      const calls = [
        ...call('read_file', { path: 'a.txt' }).calls!,
        ...call('write_file', { path: 'a.txt', content: 'a' }).calls!,
        ...call('grep', { pattern: 'a' }).calls!,
        ...call('calculate', { expression: '6 * 7' }).calls!,
      ];
      await turn(editor, 'Look around', 'Open a folder first.', { calls });
      const results = editor.requests[1]!.messages.slice(-calls.length).map(({ content }) => String(content));
      assert.match(results.pop()!, /42/);
      for (const result of results) assert.match(result, /No folder is open.*Open/i);
    });
  });
});

describe('in the oldest VS Code', () => {
  const editor = useEditor({
    files: SAMPLE,
    settings,
    version: 'oldest',
    theme: 'light',
    extensions: [EXAMPLE],
  });
  run(editor, [mainJob, families, exampleExtension]);
});
