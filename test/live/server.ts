import assert from 'node:assert/strict';
import { ensureLlamaServer, localProfile, stopLlamaServer } from '../../src/models/local/llama-server.js';
import type { ModelProfile } from '../../src/workspace/settings.js';
import { modelHost, NEVER } from '../support/model.js';

export const MODEL_FILE = process.env.TILLER_LIVE_MODEL ?? assert.fail('Run these with "npm run test:live".');
export const WINDOW = 8192;

/** Runs llama-server for the enclosing `describe`. Gives a profile for it, as for a server of the user's own. */
export function useLlamaServer(): (overrides?: Partial<ModelProfile>) => ModelProfile {
  const host = modelHost();
  let profile: ModelProfile;
  before(async () => {
    profile = { ...(await localProfile(MODEL_FILE, host, NEVER)), contextWindow: WINDOW };
    await ensureLlamaServer(profile, host, NEVER);
  });
  after(() => stopLlamaServer(profile, host));
  return (overrides) => ({ ...profile, localFile: undefined, ...overrides });
}
