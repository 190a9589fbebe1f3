import { batch, computed, signal, type Signal } from '@preact/signals';
import type { Delta, Rows } from '../../src/protocol/messages.js';
import type { TranscriptItem } from '../../src/protocol/transcript.js';

/** Several screens of even the shortest rows. Rows beyond these leave the page until they are scrolled to. */
export const MAX_ROWS = 120;

export interface Entry {
  id: string;
  item: Signal<TranscriptItem>;
  nested: Signal<Entry[]>;
}

/** The stretch of the transcript that the page holds. Each item is a signal, so a token redraws only its own. */
export class TranscriptWindow {
  readonly rows = signal<Entry[]>([]);
  readonly from = signal(0);
  readonly total = signal(0);
  readonly to = computed(() => this.from.value + this.rows.value.length);
  readonly isEmpty = computed(() => this.total.value === 0);
  readonly atEnd = computed(() => this.to.value >= this.total.value);
  /** The user is at the bottom, so new rows may push old ones out. */
  readonly following = signal(true);
  private readonly entries = new Map<string, Entry>();

  replace({ from, total, items }: Rows): void {
    this.entries.clear();
    batch(() => {
      this.rows.value = this.enter(items);
      this.from.value = from;
      this.total.value = total;
      this.following.value = true;
    });
  }

  /** Items went away, as a failed attempt's text does. A user who is reading further up keeps their place. */
  revise(latest: Rows): void {
    const kept = latest.from - this.from.value;
    const next = this.rows.value[kept];
    if (this.following.value || kept < 0 || (next && next.id !== latest.items[0]?.id))
      return this.replace(latest);
    batch(() => {
      this.forget(this.rows.value.slice(kept));
      this.rows.value = this.rows.value.slice(0, kept);
      this.extend(latest);
    });
  }

  /** Rows that no longer adjoin the window, because it moved meanwhile, are ignored. */
  extend({ from, total, items }: Rows): void {
    const count = items.filter((item) => !item.parent).length;
    batch(() => {
      this.total.value = total;
      if (from === this.to.value) this.append(this.enter(items));
      else if (from + count === this.from.value) this.prepend(this.enter(items));
    });
  }

  apply(deltas: Delta[], total: number): void {
    batch(() => {
      for (const delta of deltas) {
        if (delta.kind === 'text') this.grow(delta);
        else this.put(delta.item, delta.row);
      }
      this.total.value = total;
    });
  }

  private grow({ id, field, at, text }: Extract<Delta, { kind: 'text' }>): void {
    const item = this.entries.get(id)?.item;
    if (item?.value.kind === 'assistant')
      item.value = { ...item.value, [field]: item.value[field].slice(0, at) + text };
  }

  private put(item: TranscriptItem, row: number | undefined): void {
    const known = this.entries.get(item.id);
    if (known) known.item.value = item;
    else if (item.parent) this.enter([item]);
    else if (row === this.to.value && (this.following.value || this.rows.value.length < MAX_ROWS))
      this.append(this.enter([item]));
  }

  /** Puts nested items into their parents, and returns the rest. */
  private enter(items: TranscriptItem[]): Entry[] {
    const rows: Entry[] = [];
    for (const item of items) {
      const parent = item.parent ? this.entries.get(item.parent) : undefined;
      if (item.parent && !parent) continue;
      const entry: Entry = { id: item.id, item: signal(item), nested: signal([]) };
      this.entries.set(item.id, entry);
      if (parent) parent.nested.value = [...parent.nested.value, entry];
      else rows.push(entry);
    }
    return rows;
  }

  private append(added: Entry[]): void {
    const rows = [...this.rows.value, ...added];
    const dropped = rows.splice(0, rows.length - MAX_ROWS);
    this.forget(dropped);
    this.from.value += dropped.length;
    this.rows.value = rows;
  }

  private prepend(added: Entry[]): void {
    const rows = [...added, ...this.rows.value];
    this.forget(rows.splice(MAX_ROWS));
    this.from.value -= added.length;
    this.rows.value = rows;
  }

  private forget(entries: Entry[]): void {
    for (const { id, nested } of entries) {
      this.entries.delete(id);
      this.forget(nested.value);
    }
  }
}
