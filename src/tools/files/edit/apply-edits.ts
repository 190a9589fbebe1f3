import { usualEnding, withEndings } from '../../../workspace/text/lines.js';
import { isNotebookPath } from '../../../workspace/unsaved.js';
import { fitReplacement } from './fit.js';
import { asItLooks, matchedLines, nearestLines, spellOutLookAlikes } from './hints.js';
import { findMatches } from './matching.js';

export interface Edit {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

/** Each edit works on the result of the one before. If any does not fit, this throws. */
export function applyEdits(name: string, current: string | undefined, edits: Edit[]): string {
  if (current === undefined && edits[0]?.old_text)
    throw new Error(`${name} does not exist. Check the path with glob, or create it with write_file.`);
  return edits.reduce((text, edit, index) => {
    const label = edits.length > 1 ? `No edit was made. The old_text of edit ${index + 1}` : 'old_text';
    return applyEdit(text, edit, (problem) => new Error(`${label} ${problem}`), name);
  }, current ?? '');
}

function applyEdit(text: string, edit: Edit, failure: (problem: string) => Error, name: string): string {
  const { old_text: oldText, new_text: newText } = edit;
  if (!oldText) {
    if (text) throw failure(`is empty. Quote the text of ${name} next to the place, or use write_file.`);
    return newText;
  }
  const { matches, leniency } = findMatches(text, oldText);
  if (matches.length === 0)
    throw failure(`was not found in ${name}. ${adviceAfterMiss(name, text, oldText)}`);
  if (matches.length > 1 && !edit.replace_all)
    throw failure(
      `matches ${matches.length} places in ${name}. Quote more around it, or set replace_all.\n${matchedLines(text, matches)}`,
    );

  const options = { ending: usualEnding(text), reindent: leniency?.indentation };
  // A model that spells out a CR in an exact match means the endings that it writes.
  const verbatim = !leniency && oldText.includes('\r');
  const oneLine = !leniency && !oldText.includes('\n');
  let result = '';
  let position = 0;
  for (const { start, end } of matches) {
    if (start < position) continue;
    result += text.slice(position, start);
    if (verbatim) result += newText;
    else if (oneLine) result += withEndings(newText, options.ending);
    else result += fitReplacement(text.slice(start, end), oldText, newText, options);
    position = end;
  }
  return result + text.slice(position);
}

function adviceAfterMiss(name: string, text: string, oldText: string): string {
  if (isNotebookPath(name)) return 'Use notebook_edit for the cells of a notebook.';
  const nearest = nearestLines(text, oldText);
  if (asItLooks(text).includes(asItLooks(oldText)))
    return `The file has characters there that only look the same. Quote a part without them:\n${spellOutLookAlikes(nearest)}`;
  return nearest ? `The nearest lines are:\n${nearest}` : 'Read the file and quote it exactly.';
}
