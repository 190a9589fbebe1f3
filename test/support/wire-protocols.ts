// The server's side of each wire protocol, for the scripted server.

export interface WireMessage {
  role: string;
  content: string | { type: string; text?: string; [key: string]: unknown }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string }; [key: string]: unknown }[];
  tool_call_id?: string;
  [key: string]: unknown;
}

export interface WireBody {
  model: string;
  messages: WireMessage[];
  tools?: { name?: string; function?: { name: string; description: string; parameters: unknown } }[];
  [key: string]: unknown;
}

/** A reply, in the pieces that it streams in. */
export interface Turn {
  text: string[];
  reasoning: string[];
  calls: { id: string; name: string; args: string[] }[];
  cutOff: boolean;
  usage?: { input: number; output: number; cached?: number };
}

export interface Protocol {
  history(body: WireBody): WireMessage[];
  /** Why a provider would refuse this request. */
  problem(body: WireBody, history: WireMessage[]): string | undefined;
  /** `start` carries the reasoning and text, `end` the calls and the ending. */
  events(turn: Turn): { start: string[]; end: string[] };
}

export const sse = (value: unknown): string => `data: ${JSON.stringify(value)}\n\n`;
export const delta = (value: object, finish: string | null = null): string =>
  sse({ choices: [{ index: 0, delta: value, finish_reason: finish }] });
export const DONE = 'data: [DONE]\n\n';
export const named = (type: string, value: object = {}): string =>
  `event: ${type}\n${sse({ type, ...value })}`;

function historyProblem(messages: WireMessage[]): string | undefined {
  let open = new Set<string>();
  const seen = new Set<string>();
  for (const [index, message] of messages.entries()) {
    const { role, content, tool_calls: calls = [] } = message;
    const previous = messages[index - 1]?.role ?? 'system';
    if (role === 'system' && index > 0) return 'System message must be at the beginning.';
    if (role === 'tool') {
      if (!open.delete(message.tool_call_id!)) return `Message ${index} answers no open tool call.`;
      continue;
    }
    if (open.size > 0) break;
    if (role === 'assistant' ? !['user', 'tool'].includes(previous) : role === 'user' && previous === 'user')
      return `Message ${index}: roles must alternate user/assistant/user/assistant.`;
    if (!content?.length && calls.length === 0) return `Message ${index}: content or tool_calls must be set.`;
    for (const { id, function: called } of calls) {
      if (!/^[\w-]+$/.test(id) || seen.has(id)) return `Tool call id "${id}" is invalid or repeated.`;
      if (!/^[\w-]{1,64}$/.test(called.name)) return `Tool name "${called.name}" is invalid.`;
      if (!isJsonObject(called.arguments)) return `The arguments of ${id} are not a JSON object.`;
      seen.add(id);
    }
    open = new Set(calls.map(({ id }) => id));
  }
  if (open.size > 0) return "An assistant message with 'tool_calls' must be followed by tool messages.";
  const last = messages.at(-1)?.role;
  return last === 'user' || last === 'tool' ? undefined : 'The last message must be a user or tool message.';
}

function isJsonObject(text: string): boolean {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}

const MESSAGE_KEYS = /^(role|content|name|tool_calls|tool_call_id|reasoning(_content|_details)?)$/;

const chat: Protocol = {
  history: (body) => body.messages,
  problem(body, messages) {
    if (body.tools?.length === 0) return "'tools' must not be empty.";
    for (const [index, message] of messages.entries()) {
      const extra = Object.keys(message).find((key) => !MESSAGE_KEYS.test(key));
      if (extra) return `Extra inputs are not permitted: ${extra}`;
      if (message.role === 'tool' && typeof message.content !== 'string') return 'Tool content must be text.';
      if (message.role === 'user' && messages[index - 1]?.role === 'tool')
        return "Unexpected role 'user' after role 'tool'";
    }
    return historyProblem(messages);
  },
  events: ({ text, reasoning, calls, cutOff, usage }) => ({
    start: [
      ...reasoning.map((piece) => delta({ reasoning_content: piece })),
      ...text.map((piece) => delta({ content: piece })),
    ],
    end: [
      ...calls.flatMap(({ id, name, args }, index) => [
        delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
        ...args.map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      delta({}, cutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop') +
        sse({
          choices: [],
          usage: usage && {
            prompt_tokens: usage.input,
            completion_tokens: usage.output,
            prompt_tokens_details: { cached_tokens: usage.cached },
          },
        }) +
        DONE,
    ],
  }),
};

export const protocols: Record<string, Protocol> = { '/v1/chat/completions': chat };
