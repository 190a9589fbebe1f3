import type { ChatModel, ModelRequest } from '../../core/model.js';
import type { ModelProfile } from '../../workspace/settings.js';

const REQUEST: ModelRequest = {
  messages: [
    { role: 'user', content: 'This is a connection test. Call the echo tool with the text "hello".' },
  ],
  tools: [
    {
      name: 'echo',
      description: 'Repeats a text.',
      parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    },
  ],
};

/** A model that has written this much prose is not going to make the call. */
const MAX_CHARACTERS = 1500;

/**
 * Asks the model to call a tool, natively and then in text. Gives the profile that made it do so, or nothing if it
 * answers but calls no tool. Rejects if it does not answer.
 */
export async function testConnection(
  profile: ModelProfile,
  create: (profile: ModelProfile) => Promise<ChatModel>,
  signal: AbortSignal,
): Promise<ModelProfile | undefined> {
  const inText: ModelProfile = { ...profile, toolCalls: 'text' };
  const model = await create(profile);
  if (await callsTool(model, signal)) return (await sendsTools(model)) ? profile : inText;
  return (await callsTool(await create(inText), signal)) ? inText : undefined;
}

async function callsTool(model: ChatModel, signal: AbortSignal): Promise<boolean> {
  const rambling = new AbortController();
  let written = 0;
  try {
    const { message } = await model.stream(REQUEST, {
      signal: AbortSignal.any([signal, rambling.signal]),
      onDelta: ({ type, text }) =>
        void (type === 'text' && (written += text.length) > MAX_CHARACTERS && rambling.abort()),
    });
    return message.toolCalls?.[0]?.name === 'echo';
  } catch (error) {
    if (rambling.signal.aborted) return false;
    throw error;
  }
}

/** False once the model has fallen back to text by itself. */
async function sendsTools(model: ChatModel): Promise<boolean> {
  const { tools } = (await model.wireBody?.(REQUEST)) as { tools?: unknown[] };
  return !!tools?.length;
}
