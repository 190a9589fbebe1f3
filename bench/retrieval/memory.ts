import { readFileSync } from 'node:fs';

/** The most memory that this process's workers of one name have held. */
export function peakMb(worker: string): number {
  const about = (pid: string | number, file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const peaks = about(process.pid, `task/${process.pid}/children`)
    .split(' ')
    .filter((pid) => pid && about(pid, 'cmdline').includes(`workers/${worker}.js`))
    .map((pid) => Number(/VmHWM:\s*(\d+)/.exec(about(pid, 'status'))?.[1]) / 1024);
  if (peaks.length === 0) throw new Error(`No ${worker} worker is running.`);
  return Math.max(...peaks);
}
