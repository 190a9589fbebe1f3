import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Agent } from './agents.js';
import { serveReplies, type Exchange, type Reply } from './model.js';

export interface Trial {
  /** It ended with status 0, after asking for every reply. */
  finished: boolean;
  output: string;
  folder: string;
  startedAt: number;
  exchanges: Exchange[];
  peakMiB: number;
}

const SAMPLE_MS = 25;
const TIMEOUT_MS = 120_000;

/** One run of one agent in a new git repository. Its home folder lasts, as a user's does. */
export async function trial(
  scratch: string,
  agent: Agent,
  files: Record<string, string | Buffer>,
  script: (folder: string) => Reply[],
): Promise<Trial> {
  const home = path.join(scratch, agent.name);
  const folder = mkdtempSync(path.join(scratch, 'repo-'));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    PWD: folder,
    TMPDIR: scratch,
    LANG: 'C.UTF-8',
    DO_NOT_TRACK: '1',
  };
  write(path.join(home, '.gitconfig'), '[user]\nname=bench\nemail=bench@example.invalid\n');
  for (const [name, content] of Object.entries(files)) write(path.join(folder, name), content);
  execFileSync('sh', ['-c', 'git init -qb main && git add . && git commit -qm start'], { cwd: folder, env });

  const replies = [...script(folder), {}];
  const model = await serveReplies(replies);
  const launch = agent.launch(model.url, home);
  for (const [name, value] of Object.entries(launch.config ?? {}))
    write(path.join(home, name), JSON.stringify(value));

  const memory = watchMemory();
  const startedAt = performance.now();
  const child = spawn('node', launch.args, {
    cwd: folder,
    env: { ...env, ...launch.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text: Buffer) => (output += String(text)));
  const [status] = await once(child, 'exit');
  const peakMiB = memory.stop();
  model.close();
  const { exchanges } = model;
  return {
    finished: status === 0 && exchanges.length === replies.length,
    output,
    folder,
    startedAt,
    exchanges,
    peakMiB,
  };
}

/** In the benchmark's own process namespace, every process that appears from now on is the agent's. */
function watchMemory(): { stop(): number } {
  const all = (): number[] => readdirSync('/proc').map(Number).filter(Boolean);
  const ours = all();
  const theirs = (): number[] => all().filter((pid) => !ours.includes(pid));
  let peak = 0;
  let previous: number[] = [];
  const timer = setInterval(() => {
    // A process counts from its second sample: just after a fork it still shows its parent's memory.
    const settled = previous;
    previous = theirs();
    peak = Math.max(
      peak,
      settled.reduce((sum, pid) => sum + residentMiB(pid), 0),
    );
  }, SAMPLE_MS);
  return {
    stop() {
      clearInterval(timer);
      for (const pid of theirs()) unlessGone(() => process.kill(pid, 'SIGKILL'));
      return peak;
    },
  };
}

function residentMiB(pid: number): number {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  return Number(/VmRSS:\s+(\d+)/.exec(status)?.[1] ?? 0) / 1024;
}

function unlessGone<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

function write(file: string, content: string | Buffer): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
}
