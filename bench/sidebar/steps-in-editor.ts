import assert from 'node:assert/strict';
import { Editor } from '../../test/support/editor.js';
import { call, type Responder } from '../../test/support/scripted-server.js';
import { numberedFiles } from '../support/numbered-files.js';

const FILES = numberedFiles(30);
const NAMES = Object.keys(FILES);

/** The milliseconds from each reply's end to the next request, over 30 reads in real VS Code with the sidebar open. */
export async function gapsInEditor(runs = 5): Promise<number[]> {
  const editor = new Editor({ files: FILES });
  const gaps: number[] = [];
  try {
    await editor.start();
    for (let run = 0; run < runs; run++) {
      let repliedAt: number | undefined;
      const step: Responder = ({ closed }) => {
        if (repliedAt !== undefined) gaps.push(performance.now() - repliedAt);
        // The next request may be heard of before this reply's end, which then counts from its start.
        const began = (repliedAt = performance.now());
        void closed.then(() => repliedAt === began && (repliedAt = performance.now()));
        const path = NAMES[editor.requests.length - 1];
        return path ? { ...call('read_file', { path }), chunkSize: 1000 } : `Run ${run} is done.`;
      };
      await editor.reset();
      editor.script(...Array<Responder>(NAMES.length + 1).fill(step));
      await editor.ask('Read the files.');
      await editor.sees(`Run ${run} is done.`);
      assert.match(editor.requests.at(-1)!.last, /f29\.txt line 31/);
    }
    return gaps;
  } finally {
    await editor.stop();
  }
}
