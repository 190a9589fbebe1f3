import { abortable, deferred } from '../core/waiting.js';
import type { Reply } from '../protocol/transcript.js';

/** The questions and plans that wait for the user, by item. */
export class Prompts {
  private readonly open = new Map<string, (reply: Reply) => void>();

  constructor(private readonly onChange: () => void) {}

  get waiting(): boolean {
    return this.open.size > 0;
  }

  /** If `take` throws, the reply is refused and the wait goes on. */
  async wait<T>(itemId: string, take: (reply: Reply) => T, signal: AbortSignal): Promise<T> {
    const taken = deferred<T>();
    this.open.set(itemId, (reply) => {
      taken.resolve(take(reply));
      this.open.delete(itemId);
    });
    this.onChange();
    try {
      return await abortable(taken.promise, signal);
    } finally {
      this.open.delete(itemId);
      this.onChange();
    }
  }

  reply(itemId: string, reply: Reply): void {
    const take = this.open.get(itemId);
    if (!take) throw new Error('That no longer waits for an answer. Resume the turn, or send a new message.');
    take(reply);
  }
}
