import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { Project } from './project.js';

const CLI = path.join(import.meta.dirname, '../../dist/cli.js');

export interface CliResult {
  status: number | null;
  stdout: string;
  stderr: string;
  /** Each line of stdout, parsed. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each line has its own shape
  readonly json: any[];
}

/** Runs the built CLI in a project, with no terminal. */
export function tiller(
  project: Pick<Project, 'root' | 'home'>,
  args: string[],
  env: Record<string, string> = {},
): Promise<CliResult> & { child: ChildProcess } {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: project.root,
    env: { ...process.env, TILLER_HOME: project.home, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const result = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr, [status]]) => ({
      status,
      stdout,
      stderr,
      get json() {
        return stdout
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line));
      },
    }),
  );
  return Object.assign(result, { child });
}
