import { serveWorker } from '../worker-serve.js';
import type { Job, Outcome } from './job.js';

const api = {
  async sqlite({ file, job }: { file: string; job: Job }): Promise<Outcome> {
    return (await import('./sqlite.js')).runSqlite(file, job);
  },
  async duckdb({ file, job }: { file: string; job: Job }): Promise<Outcome> {
    return (await import('./duckdb.js')).runDuckDb(file, job);
  },
  async recoverSqlite(file: string): Promise<void> {
    (await import('./sqlite.js')).recoverSqlite(file);
  },
};
export type DatabaseApi = typeof api;

serveWorker(api);
