/** Each line keeps its ending, so joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function endingOf(line: string): string {
  if (line.endsWith('\n')) return line.endsWith('\r\n') ? '\r\n' : '\n';
  return line.endsWith('\r') ? '\r' : '';
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}

export function withEndings(text: string, ending: string): string {
  return text.replace(/\r\n?|\n/g, ending);
}

/** The ending that most lines have. */
export function usualEnding(text: string): string {
  if (!text.includes('\r')) return '\n';
  if (!text.includes('\n')) return '\r';
  return 2 * text.split('\r\n').length > text.split('\n').length ? '\r\n' : '\n';
}
