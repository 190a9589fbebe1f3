import os from 'node:os';
import path from 'node:path';

/** Where the CLI stores. */
export function tillerHome(): string {
  return path.resolve(process.env.TILLER_HOME || path.join(os.homedir(), '.tiller'));
}
