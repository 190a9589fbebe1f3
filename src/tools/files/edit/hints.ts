import { splitLines, withEndings, withoutEnding } from '../../../workspace/text/lines.js';
import type { Match } from './matching.js';

const MAX_SHOWN_LINES = 12;
const MAX_LINE_LENGTH = 200;

/** The lines that are most like a text that was not found. Likeness only ever informs; it never picks a match. */
export function nearestLines(text: string, wanted: string): string {
  const lines = splitLines(text);
  const pieces = new Set(splitLines(wanted).flatMap(triples));
  const scores = lines.map((line) => {
    const own = new Set(triples(line.slice(0, 10 * MAX_LINE_LENGTH)));
    const shared = [...own].filter((piece) => pieces.has(piece)).length;
    return shared - (own.size - shared) / 10;
  });
  const height = Math.max(1, splitLines(wanted.trim()).length);
  let best = { top: -1, score: 0 };
  let score = 0;
  scores.forEach((entering, index) => {
    score += entering - (scores[index - height] ?? 0);
    if (score > best.score) best = { top: Math.max(0, index - height + 1), score };
  });
  if (best.top < 0) return '';
  const from = Math.max(0, best.top - 1);
  const shown = lines.slice(from, Math.min(best.top + height + 1, from + MAX_SHOWN_LINES));
  return shown.map((line, index) => numbered(from + index, line)).join('\n');
}

export function matchedLines(text: string, matches: Match[]): string {
  const lines = splitLines(text);
  const listed = matches.slice(0, MAX_SHOWN_LINES).map(({ start }) => {
    const index = text.slice(0, start).match(/\r\n?|\n/g)?.length ?? 0;
    return numbered(index, lines[index] ?? '');
  });
  return [...new Set(listed), ...(matches.length > listed.length ? ['…'] : [])].join('\n');
}

/** Without the differences that no reader sees: kinds of space, invisible marks, and how an accent is stored. */
export function asItLooks(text: string): string {
  return withEndings(text, '\n')
    .normalize('NFC')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/\p{Cf}/gu, '');
}

export function spellOutLookAlikes(text: string): string {
  return text.replace(
    /(?! )[\p{Zs}\p{Cf}\u0300-\u036f\u3099\u309a]/gu,
    (character) => `\\u${character.codePointAt(0)!.toString(16).padStart(4, '0')}`,
  );
}

function numbered(index: number, line: string): string {
  return `${index + 1}: ${withoutEnding(line).slice(0, MAX_LINE_LENGTH)}`;
}

/** Runs of three characters work for text without spaces too. */
function triples(line: string): string[] {
  const padded = ` ${line.trim().toLowerCase()} `;
  return Array.from({ length: Math.max(0, padded.length - 2) }, (_, index) => padded.slice(index, index + 3));
}
