import type { Message } from '../core/messages.js';
import {
  ModelError,
  type ChatModel,
  type ModelReply,
  type ModelRequest,
  type StreamOptions,
  type Usage,
} from '../core/model.js';
import type { Host } from '../workspace/host.js';
import type { ModelProfile } from '../workspace/settings.js';
import { byIdentity } from './by-identity.js';
import { censored, modelError, Refusal } from './errors.js';
import { historyRepairer } from './history.js';
import type { JsonObject } from './json.js';
import { lessonFrom, windowNamedIn } from './lessons.js';
import type { Protocol } from './protocols/protocol.js';
import { quirksOf, type Quirks } from './providers.js';
import { ReplyDraft } from './reply-draft.js';
import { Client, replyTo } from './wire/client.js';
import type { Endpoint } from './wire/endpoint.js';
import { streamReply } from './wire/stream.js';

export type ModelHost = Pick<Host, 'machine' | 'proxy' | 'secrets' | 'settings' | 'home' | 'log'>;

/** What servers have taught, by profile. It outlasts a chat, and ends with the host. */
const lessonsOf = byIdentity((_host: ModelHost) => new Map<string, Partial<Quirks>>());

/** A model behind an HTTP endpoint. */
export class RemoteModel implements ChatModel {
  readonly name: string;
  private readonly origin: string;
  private readonly client: Client;
  private readonly idleTimeoutMs: number;
  private readonly warned = new Set<string>();
  private quirks!: Quirks;
  private write!: (request: ModelRequest) => JsonObject;

  constructor(
    private readonly profile: ModelProfile,
    private readonly protocol: Protocol,
    private readonly endpoint: Endpoint,
    private readonly host: ModelHost,
  ) {
    const { origin, pathname } = new URL(endpoint.baseUrl);
    this.name = profile.name;
    this.origin = `${profile.api} ${origin}${pathname} ${profile.model}`;
    this.client = new Client(endpoint, host);
    this.idleTimeoutMs = host.settings().retry.idleTimeoutMs;
    this.adopt(lessonsOf(host).get(JSON.stringify(profile)) ?? {});
  }

  get contextWindow(): number {
    return this.quirks.contextWindow;
  }

  get vision(): boolean {
    return this.quirks.vision;
  }

  wireBody(request: ModelRequest): JsonObject {
    return this.write(request);
  }

  /** A refusal that shows how to word the request is no failed attempt: the request is sent again at once. */
  async stream(request: ModelRequest, { signal, onDelta }: StreamOptions): Promise<ModelReply> {
    const warn = (text: string | undefined): void => {
      if (!text || this.warned.has(text)) return;
      this.warned.add(text);
      onDelta?.({ type: 'warning', text });
    };
    const tried = new Set<string>();
    for (;;) {
      const body = this.write(request);
      const draft = new ReplyDraft(onDelta);
      try {
        await streamReply({
          model: this.name,
          send: (attempt) => replyTo(this.protocol.send(this.client, body, attempt)),
          read: this.protocol.reader(draft),
          draft,
          idleTimeoutMs: this.idleTimeoutMs,
          signal,
        });
      } catch (caught) {
        if (!(caught instanceof Refusal)) throw caught;
        const error = modelError(censored(caught, this.endpoint.secrets), this.name);
        const window = error.kind === 'overflow' ? windowNamedIn(caught.body) : undefined;
        if (window && window < this.contextWindow) this.learn({ contextWindow: window });
        const teaches = draft.isEmpty && (error.kind === 'refused' || error.kind === 'server');
        const lesson = teaches ? lessonFrom(caught.body, body, this.profile.extraBody) : undefined;
        const id = JSON.stringify(lesson?.quirks, (_key, value: unknown) => value ?? null);
        if (!lesson || tried.has(id)) throw error;
        tried.add(id);
        this.learn(lesson.quirks);
        warn(lesson.warning);
        continue;
      }
      return this.finish(draft, request, warn);
    }
  }

  private finish(draft: ReplyDraft, { messages }: ModelRequest, warn: (text: string) => void): ModelReply {
    if (draft.ending === 'filtered')
      throw new ModelError(
        'refused',
        `The content filter of ${this.name} stopped the reply. Reword the request, or pick another model.`,
      );
    const message = draft.toMessage(this.origin, messages);
    const last = messages.at(-1);
    if (!this.vision && last?.role === 'user' && last.images?.length)
      warn(
        `${this.name} was not sent the image. If it can see images, set "vision" for it in tiller.models.`,
      );
    if (draft.ending === 'length' && !message.toolCalls)
      warn(`The reply from ${this.name} was cut off at its output limit.`);
    if (draft.usage && wasTruncated(draft.usage, messages))
      warn(
        `${this.name} read far less than it was sent: its server seems to cut long prompts. Raise the server's context length ` +
          '(OLLAMA_CONTEXT_LENGTH for Ollama), or set the real contextWindow in tiller.models.',
      );
    return { message, usage: draft.usage && priced(draft.usage, this.profile) };
  }

  private learn(lesson: Partial<Quirks>): void {
    const lessons = lessonsOf(this.host);
    const key = JSON.stringify(this.profile);
    const before = lessons.get(key);
    const learned = { ...before, ...lesson, overrides: { ...before?.overrides, ...lesson.overrides } };
    lessons.set(key, learned);
    this.adopt(learned);
  }

  private adopt(learned: Partial<Quirks>): void {
    const { profile, protocol, origin } = this;
    const quirks = { ...quirksOf(profile), ...learned };
    const { imagesInResults } = protocol;
    const repair = historyRepairer({
      ...quirks,
      origin,
      imagesInResults,
      literalSkeleton: profile.literalSkeleton,
    });
    const write = protocol.writer(profile, quirks);
    this.quirks = quirks;
    this.write = ({ messages, tools }) => ({
      ...write(repair(messages), tools),
      ...profile.extraBody,
      ...quirks.overrides,
    });
  }
}

function priced(usage: Usage, { price }: ModelProfile): Usage {
  if (!price) return usage;
  const { inputTokens, outputTokens, cachedTokens = 0 } = usage;
  const input =
    (inputTokens - cachedTokens) * price.input + cachedTokens * (price.cachedInput ?? price.input);
  return { ...usage, cost: (input + outputTokens * price.output) / 1e6 };
}

/** No tokeniser gets this many characters of ordinary text into a token. */
const IMPOSSIBLE_CHARACTERS_PER_TOKEN = 10;
/** No window is smaller, so a lower count means that the server counts something else. */
const MIN_TRUNCATED_TOKENS = 1000;

function wasTruncated({ inputTokens }: Usage, messages: readonly Message[]): boolean {
  const characters = messages.reduce((sum, { content }) => sum + content.length, 0);
  return inputTokens >= MIN_TRUNCATED_TOKENS && characters > inputTokens * IMPOSSIBLE_CHARACTERS_PER_TOKEN;
}
