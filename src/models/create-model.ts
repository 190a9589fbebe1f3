import type { ChatModel } from '../core/model.js';
import type { ModelProfile } from '../workspace/settings.js';
import type { Protocol } from './protocols/protocol.js';
import type { ModelHost } from './remote-model.js';
import { withTextTools } from './text-tools.js';
import { endpointOf, keyOf } from './wire/endpoint.js';

const PROTOCOLS: Record<Exclude<ModelProfile['api'], 'vscode'>, () => Promise<Protocol>> = {
  chat: async () => (await import('./protocols/chat.js')).chat,
  responses: async () => (await import('./protocols/responses.js')).responses,
  anthropic: async () => (await import('./protocols/anthropic.js')).anthropic,
};

/** Makes no request. `key` replaces the stored one, for trying a key before it is stored. */
export async function createModel(profile: ModelProfile, host: ModelHost, key?: string): Promise<ChatModel> {
  if (profile.api === 'vscode')
    throw new Error(
      `${profile.name} is one of VS Code's own models, so it works only in the editor. Pick another.`,
    );
  const [protocol, { RemoteModel }, apiKey] = await Promise.all([
    PROTOCOLS[profile.api](),
    import('./remote-model.js'),
    key ?? keyOf(profile, host),
  ]);
  const model = new RemoteModel(profile, protocol, endpointOf(profile, apiKey), host);
  return withTextTools(model, profile.toolCalls === 'text');
}
