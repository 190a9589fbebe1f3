import { whenDone } from './cleanup.js';

/** Changes environment variables for one test. `undefined` removes one. */
export function setVariables(changes: Record<string, string | undefined>): void {
  const set = (name: string, value: string | undefined): void => {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  };
  for (const [name, value] of Object.entries(changes)) {
    const before = process.env[name];
    whenDone(() => set(name, before));
    set(name, value);
  }
}
