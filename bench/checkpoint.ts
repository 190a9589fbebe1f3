// The checkpoints on either side of a command that changes one file, in a git repository of 50,000 files, against a
// synchronous readdir and lstat of the same tree. Each figure is the median of 7 rounds that take turns, on a warm cache.
import { execFileSync } from 'node:child_process';
import { appendFileSync, lstatSync, readdirSync } from 'node:fs';
import { NEVER, Workspace } from '../test/support/workspace.js';
import { elapsedMs, ratio, type Row } from './support/figures.js';
import { fillLargeRepository, medians } from './support/large-repository.js';

function statWalk(folder: string): void {
  for (const name of readdirSync(folder)) {
    if (name !== '.git' && lstatSync(`${folder}/${name}`).isDirectory()) statWalk(`${folder}/${name}`);
  }
}

export default async function checkpointBenchmark(): Promise<Row[]> {
  const workspace = new Workspace();
  fillLargeRepository(workspace.root);
  const git = (...args: string[]): unknown =>
    execFileSync('git', args, { cwd: workspace.root, stdio: 'ignore' });
  git('init');
  git('-c', 'core.compression=0', '-c', 'core.bigFileThreshold=1', 'add', '.');
  git('-c', 'user.name=bench', '-c', 'user.email=bench@localhost', '-c', 'gc.auto=0', 'commit', '-qm', 'All');

  /** A command has a checkpoint on either side. This one changes a file. */
  async function aroundCommand(): Promise<{ before: number; after: number }> {
    const started = performance.now();
    const reached = await workspace.checkpoints.track(async () => {
      appendFileSync(workspace.path('package0/module0/file0.ts'), '// changed\n');
      return performance.now();
    }, NEVER);
    return { before: reached - started, after: performance.now() - reached };
  }

  const first = (await aroundCommand()).before;
  const ms = await medians(7, {
    bare: () => elapsedMs(() => statWalk(workspace.root)),
    before: async () => (await aroundCommand()).before,
    after: async () => (await aroundCommand()).after,
    reopened: async () => (workspace.reopen(), (await aroundCommand()).before),
    git: () => elapsedMs(() => git('status', '--porcelain')),
  });
  return [
    ratio(
      'Checkpoint before a command in 50,000 files, against a stat walk',
      [ms.before, ms.bare],
      1.5,
      'ms',
    ),
    ratio('Checkpoint after a command', [ms.after, ms.bare], 1.5, 'ms'),
    ratio('Checkpoint in a newly opened chat', [ms.reopened, ms.bare], 1.5, 'ms'),
    ratio("The workspace's first checkpoint, which copies every file", [first, ms.bare], undefined, 'ms'),
    ratio('git status', [ms.git, ms.bare], undefined, 'ms'),
  ];
}
