import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { ChatServices, Resource } from '../define.js';
import { Job, type JobRequest } from './job.js';

/** More than any project needs at once; a model that starts a server on every step is told to stop one. */
const MAX_RUNNING = 16;

export const chatJobs: Resource<Jobs> = (services) => new Jobs(services);

/** A chat's commands. They end with it. */
class Jobs {
  private readonly jobs = new Map<string, Job>();
  private temporary?: string;

  constructor(private readonly services: ChatServices) {}

  async start(request: JobRequest): Promise<Job> {
    const id = String(this.jobs.size + 1);
    const running = this.running();
    if (running.length >= MAX_RUNNING) {
      request.confinement?.release?.();
      throw new Error(
        `${MAX_RUNNING} commands are running (${running.join(', ')}). Stop one with shell_kill.`,
      );
    }
    const job = new Job(id, request, this.services);
    this.jobs.set(id, job);
    await job.started;
    return job;
  }

  get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    const running = this.running();
    const known =
      running.length > 0
        ? `Running: ${running.join(', ')}.`
        : 'None is running; commands end when their chat closes.';
    throw new Error(`No command has the id ${id}. ${known}`);
  }

  /** The sandbox's /tmp, which lasts from one command to the next. */
  temporaryFolder(): string {
    return (this.temporary ??= mkdtempSync(path.join(os.tmpdir(), 'tiller-sandbox-')));
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.jobs.values()].map((job) => job.stop('Stopped.')));
    if (this.temporary) await rm(this.temporary, { recursive: true, force: true });
  }

  private running(): string[] {
    return [...this.jobs].filter(([, job]) => job.running).map(([id]) => id);
  }
}
