import { stripVTControlCharacters } from 'node:util';

/** The first error is near the start and the verdict is at the end. Together they are about 4,000 tokens. */
const HEAD_CHARS = 4000;
const TAIL_CHARS = 12_000;

/** The start and the end of a text of any length, in bounded memory. */
export class OutputWindow {
  private head = '';
  private tail = '';
  private length = 0;

  get overflows(): boolean {
    return this.length > HEAD_CHARS + TAIL_CHARS;
  }

  add(text: string): void {
    const room = HEAD_CHARS - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-TAIL_CHARS);
  }

  /** `whereIsRest` follows the note of a cut. */
  text(whereIsRest = ''): string {
    if (!this.overflows) return asPlainText(this.head + this.tail);
    const head = this.head.slice(0, this.head.lastIndexOf('\n') + 1 || undefined);
    const tail = this.tail.slice(this.tail.slice(0, TAIL_CHARS / 2).indexOf('\n') + 1);
    const note = `[${this.length - head.length - tail.length} characters cut.${whereIsRest && ` ${whereIsRest}`}]`;
    return [asPlainText(head), note, asPlainText(tail)].join('\n');
  }
}

/** As a terminal would leave it: no colours, and only the last state of a line that was drawn over. */
export function asPlainText(output: string): string {
  const lines = stripVTControlCharacters(output).split('\n');
  const shown = lines.map((line) => line.split('\r').findLast((part) => part !== '') ?? '');
  // A cut can part a surrogate pair, and some providers refuse half of one.
  return shown
    .join('\n')
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}]/gu, '')
    .trimEnd();
}
