import type { Method, Params, Push, Result } from '../../src/protocol/messages.js';

/** Pairs requests to the extension host with their responses. */
export class Channel {
  private readonly unanswered = new Map<
    number,
    { resolve(result: never): void; reject(error: Error): void }
  >();
  private lastId = 0;

  constructor(private readonly post: (message: unknown) => void) {}

  request<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.unanswered.set(id, { resolve, reject });
      this.post({ id, method, params });
    });
  }

  protected settle({ id, result, error }: Extract<Push, { type: 'response' }>): void {
    const request = this.unanswered.get(id);
    this.unanswered.delete(id);
    if (error === undefined) request?.resolve(result as never);
    else request?.reject(new Error(error));
  }
}
