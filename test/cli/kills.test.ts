// TILLER_KILLS=200 gives the long form, and TILLER_KILL_SEED other moments.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { tiller, type CliResult } from '../support/cli.js';
import { projectWith, type Project } from '../support/project.js';
import { scriptedServer, type Reply, type ScriptedRequest } from '../support/scripted-server.js';
import { treeOf } from '../support/workspace.js';

const KILLS = Number(process.env.TILLER_KILLS ?? 12);
const SEED = Number(process.env.TILLER_KILL_SEED ?? 1);
const KILLS_PER_CHAT = 3;
const ROUNDS = 8;
const CHAT = 'killed';

// Large enough for a kill to land inside a write.
const FILLER = 'a line that no edit touches\r\n'.repeat(20_000);
const WHOLE = 'a line of a new file\n'.repeat(100);

/** Counted from the lines that the CLI prints, so that the moments spread alike on a fast and a slow machine. */
interface Moment {
  afterLines: number;
  delayMs: number;
  /** How the user goes on from this kill. */
  resumes: boolean;
}

const moments = fc.sample(
  fc.noBias(
    fc.record({
      afterLines: fc.nat(14),
      delayMs: fc.oneof(fc.nat(5), fc.nat(40)),
      resumes: fc.constantFrom(true, true, false),
    }),
  ),
  { seed: SEED, numRuns: KILLS },
) as Moment[];

/** Each call would leave a second trace if it ran twice, and its id names that trace. */
function nextStep({ messages }: ScriptedRequest): Reply {
  const step = messages.filter((message) => message.tool_calls?.length).length;
  if (step >= 2 * ROUNDS) return 'All done.';
  const edits = [{ old_text: '<end>', new_text: `edit${step} <end>` }];
  const calls =
    step % 2 === 0
      ? [
          { id: `edit${step}`, name: 'edit_file', args: { path: 'big.txt', edits } },
          { id: `file${step}`, name: 'write_file', args: { path: `new/file${step}`, content: WHOLE } },
        ]
      : [{ id: `run${step}`, name: 'shell', args: { command: `echo run${step} >> runs.txt` } }];
  return { calls, chunkSize: 1000 };
}

/** Checks that each file is whole, and gives the ids of the calls that have taken effect. */
function tracesIn(project: Project): string[] {
  const read = (file: string): string =>
    existsSync(project.path(file)) ? readFileSync(project.path(file), 'utf8') : '';
  const big = read('big.txt');
  const edits = big.slice(FILLER.length, -FILLER.length);
  assert.ok(big === FILLER + edits + FILLER && /^(edit\d+ )*<end>$/.test(edits), 'big.txt is half written');
  const made = Array.from({ length: 2 * ROUNDS }, (_, step) => `file${step}`).filter((name) =>
    existsSync(project.path(`new/${name}`)),
  );
  for (const name of made) assert.equal(read(`new/${name}`), WHOLE);
  const traces = [...(`${edits} ${read('runs.txt')}`.match(/(edit|run)\d+/g) ?? []), ...made];
  assert.deepEqual(traces, [...new Set(traces)], 'a side effect was repeated');
  return traces;
}

function killAt(running: ReturnType<typeof tiller>, { afterLines, delayMs }: Moment): void {
  const kill = (ms: number): unknown => setTimeout(() => running.child.kill('SIGKILL'), ms);
  // Before the first line, Node starts and the chat is opened.
  if (afterLines === 0) return void kill(10 * delayMs);
  let left = afterLines;
  running.child.stdout!.on('data', (chunk: Buffer) => {
    if (left > 0 && (left -= String(chunk).split('\n').length - 1) <= 0) kill(delayMs);
  });
}

function shownResults({ stdout }: CliResult): { id: string; text: string }[] {
  const whole = stdout.split('\n').slice(0, -1);
  return whole.map((line) => JSON.parse(line)).filter(({ type }) => type === 'tool_result');
}

describe('a run that is killed', () => {
  for (let first = 0; first < KILLS; first += KILLS_PER_CHAT) {
    const own = moments.slice(first, first + KILLS_PER_CHAT);
    const title = own.map(({ afterLines, delayMs }) => `line ${afterLines} + ${delayMs} ms`).join(', ');

    it(`loses and repeats nothing, and can be undone: ${title}`, async function () {
      this.timeout(300_000);
      const model = await scriptedServer(nextStep);
      const project = await projectWith({ 'big.txt': `${FILLER}<end>${FILLER}` });
      const original = treeOf(project.root);
      const flags = ['--json', '--chat', CHAT, '--allow', 'write,execute'];
      const run = (task: string): ReturnType<typeof tiller> =>
        tiller(project, ['run', ...flags, '--base-url', model.baseUrl, '--model', 'scripted', task]);

      const shown: ReturnType<typeof shownResults> = [];
      let task = 'Do the work';
      for (const moment of own) {
        const running = run(task);
        killAt(running, moment);
        const result = await running;
        assert.equal(result.status, null, `It ended before the kill: ${result.stderr}`);
        shown.push(...shownResults(result));
        tracesIn(project);
        task = moment.resumes && model.requests.length > 0 ? '--resume' : 'Go on';
      }
      const last = await run(task);
      assert.deepEqual([last.status, last.stderr, last.json.at(-1).answer], [0, '', 'All done.']);
      await model.close();

      const told = model.requests.at(-1)!.messages.filter(({ role }) => role === 'tool');
      const results = new Map(told.map((message) => [message.tool_call_id!, String(message.content)]));
      assert.equal(results.size, 3 * ROUNDS);
      for (const { id, text } of shown) assert.equal(results.get(id), text, `the result of ${id} was lost`);
      const traces = tracesIn(project);
      for (const [id, text] of results) {
        if (text.startsWith('The outcome is unknown')) continue;
        assert.match(text, /^(Edited|Created|Exit code 0|Not run)/);
        assert.equal(traces.includes(id), !text.startsWith('Not run'), `${id}: ${text}`);
      }

      const chat = await project.assistant.openChat(CHAT);
      await chat.restore(chat.items.find(({ kind }) => kind === 'user')!.id, 'files');
      assert.deepEqual(
        Object.keys(treeOf(project.root)),
        Object.keys(original),
        JSON.stringify(chat.items.at(-1)),
      );
      assert.ok(treeOf(project.root)['big.txt'] === original['big.txt'], 'big.txt was not put back');
    });
  }
});
