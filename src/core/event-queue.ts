/** Holds what is pushed until its one reader takes it. */
export class EventQueue<T> {
  private items: T[] = [];
  private closed = false;
  private wake?: () => void;

  push(item: T): void {
    this.items.push(item);
    this.wake?.();
  }

  close(): void {
    this.closed = true;
    this.wake?.();
  }

  /** `onLeave` is called if the reader stops before the end. */
  async *read(onLeave: () => void): AsyncGenerator<T> {
    try {
      while (!this.closed || this.items.length > 0) {
        if (this.items.length === 0) await new Promise<void>((resolve) => (this.wake = resolve));
        yield* this.items.splice(0);
      }
    } finally {
      if (!this.closed) onLeave();
    }
  }
}
