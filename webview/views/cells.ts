import type { Cell } from '../../src/protocol/views.js';

const NUMBER = /^[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Includes numbers that came as text to keep their digits. */
export function isNumeric(cell: Cell): boolean {
  return typeof cell === 'number' || (typeof cell === 'string' && NUMBER.test(cell));
}

/** Empty cells go last in either direction. */
export function sortRows(rows: Cell[][], column: number, direction: 1 | -1): Cell[][] {
  return rows.toSorted(({ [column]: a = null }, { [column]: b = null }) =>
    a === null || b === null ? Number(a === null) - Number(b === null) : direction * compare(a, b),
  );
}

function compare(a: Cell, b: Cell): number {
  const byText = collator.compare(String(a), String(b));
  if (!isNumeric(a) || !isNumeric(b)) return byText;
  // Long integers may be equal as doubles.
  return Number(a) - Number(b) || Math.sign(Number(a)) * byText;
}

/** Tab-separated, as spreadsheets paste it. Text that one would run as a formula gets a leading apostrophe. */
export function toClipboardText(rows: Cell[][]): string {
  const field = (cell: Cell): string => {
    const text = String(cell ?? '');
    const inert = /^\s*[=+\-@]/.test(text) && !isNumeric(cell) ? `'${text}` : text;
    return /[\t\r\n"]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return rows.map((row) => row.map(field).join('\t')).join('\n');
}
