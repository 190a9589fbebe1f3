import { linkSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import * as z from 'zod';
import { codeOf } from '../../core/errors.js';
import { parseLine } from './parse.js';

const ownerSchema = z.object({ pid: z.number(), machine: z.string(), started: z.string().optional() });

// A lock is empty for an instant between its creation and its first write.
const UNWRITTEN_MS = 2000;

/** Takes a chat's lock, also from a process that died, and returns the function that gives it up. */
export function takeLock(file: string): () => void {
  const mine = JSON.stringify({ pid: process.pid, machine: os.hostname(), started: startOf(process.pid) });
  for (;;) {
    try {
      writeFileSync(file, mine, { flag: 'wx', mode: 0o600 });
      return () => rmSync(file, { force: true });
    } catch (error) {
      // A full disk lets the file be made, but not written.
      if ((error as NodeJS.ErrnoException).syscall === 'write') rmSync(file, { force: true });
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    try {
      removeIfStale(file);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
  }
}

function removeIfStale(file: string): void {
  const content = readFileSync(file, 'utf8');
  if (isHeld(content, statSync(file).mtimeMs)) {
    throw new Error(
      `This chat is open in another window or process. Close it there, or delete ${file} if it is not.`,
    );
  }
  // Two processes may find the same stale lock. The slower one moves the faster one's fresh lock, and puts it back.
  const aside = `${file}.${process.pid}`;
  renameSync(file, aside);
  if (readFileSync(aside, 'utf8') !== content) linkSync(aside, file);
  rmSync(aside);
}

function isHeld(content: string, writtenAt: number): boolean {
  const owner = parseLine(content, ownerSchema);
  if (!owner) return Date.now() - writtenAt < UNWRITTEN_MS;
  if (writtenAt < Date.now() - os.uptime() * 1000 - 60_000) return false;
  if (owner.machine !== os.hostname()) return true;
  try {
    process.kill(owner.pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  return owner.started === startOf(owner.pid);
}

/** Tells a process from a later one with the same id, and from its own zombie. Only Linux says this cheaply. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  } catch {
    return undefined;
  }
}
