import { messageOf } from '../../core/errors.js';
import type { Middleware } from '../../core/middleware.js';
import type { Host } from '../../workspace/host.js';

/** Logs each failed request and tool call, also those that a retry hides from the chat. */
export function failureLog(host: Pick<Host, 'log'>): Middleware {
  return {
    name: 'failure-log',
    wrapModel: (request, next, { model, signal }) =>
      next(request).catch((error: unknown) => {
        if (!signal.aborted) host.log(`A request to ${model.name} failed: ${messageOf(error)}`);
        throw error;
      }),
    async wrapToolCall(call, next) {
      const result = await next(call);
      // The first line only: the rest may be the user's code or data.
      if (result.ok === false) host.log(`${call.name} failed: ${result.text.split('\n', 1)[0]}`);
      return result;
    },
  };
}
