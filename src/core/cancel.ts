export type SafePoint = 'after_model' | 'after_tools';

/** `safe_point` is whichever of the two comes first. */
export type CancelMode = 'immediate' | SafePoint | 'safe_point';

export interface CancelOptions {
  mode?: CancelMode;
  /** Cancels at once if the safe point has not come by then. */
  timeoutMs?: number;
}

/** One wish to stop, shared by a run and its sub-agents. */
export class Cancellation {
  private readonly controller = new AbortController();
  private readonly wanted = new Set<CancelMode>();
  private reached = false;

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get requested(): boolean {
    return this.wanted.size > 0;
  }

  request({ mode = 'immediate', timeoutMs }: CancelOptions = {}): void {
    this.wanted.add(mode);
    if (mode === 'immediate') this.controller.abort(new Error('Stopped by the user.'));
    else if (timeoutMs !== undefined) setTimeout(() => this.request(), timeoutMs).unref();
  }

  /** Once a sub-agent has stopped, the runs above it stop at their next point of either kind. */
  stopsAt(point: SafePoint): boolean {
    this.reached ||= this.wanted.has(point) || this.wanted.has('safe_point');
    return this.reached;
  }
}
