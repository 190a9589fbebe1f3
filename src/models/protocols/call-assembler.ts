import type { ToolCall } from '../../core/messages.js';
import { parseJson, type JsonObject } from '../../core/json.js';
import type { ReplyDraft } from '../reply-draft.js';

export interface CallFragment {
  index?: number;
  id?: string;
  name?: string;
  arguments?: unknown;
  extraContent?: JsonObject;
}

/**
 * Joins the fragments of Chat Completions tool calls. Servers leave out, repeat and change indexes, ids and names,
 * so no one of these can be trusted to tell calls apart.
 */
export class CallAssembler {
  private readonly byIndex = new Map<number, ToolCall>();
  /** Calls whose name came again after their arguments were whole, which may be the start of another. */
  private readonly namedAgain = new Set<ToolCall>();

  constructor(private readonly draft: ReplyDraft) {}

  add(fragment: CallFragment): void {
    const { index, id, name, arguments: given, extraContent } = fragment;
    const text = typeof given === 'string' ? given : given == null ? '' : JSON.stringify(given);
    let call = this.continuedBy(fragment);
    if (call && name && !text && isWhole(call)) this.namedAgain.add(call);
    if (call && text.trimStart().startsWith('{') && isWhole(call)) {
      const sameId = !!id && id === call.id;
      // A last fragment may repeat the whole call, and a first one may hold `{}` in place of nothing.
      if (sameId && text === call.arguments) return;
      const named = !!name || this.namedAgain.has(call);
      if (call.arguments === '{}' && (sameId || !named)) call.arguments = '';
      else if (named) call = this.draft.openCall(id, call.name);
    }
    call ??= this.draft.openCall();
    if (index !== undefined) this.byIndex.set(index, call);
    call.id ||= id ?? '';
    call.name ||= name ?? '';
    if (extraContent) call.vendor = { extraContent };
    this.draft.addArguments(call, text);
  }

  private continuedBy({ index, id, name }: CallFragment): ToolCall | undefined {
    const { calls } = this.draft;
    const known = id ? calls.findLast((call) => call.id === id) : undefined;
    const call = index === undefined ? (known ?? calls.at(-1)) : this.byIndex.get(index);
    if (!call || !name || !call.name) return call;
    const otherId = !!id && !!call.id && id !== call.id;
    return otherId || name !== call.name ? undefined : call;
  }
}

function isWhole({ arguments: text }: ToolCall): boolean {
  return text.trimEnd().endsWith('}') && parseJson(text) !== undefined;
}
