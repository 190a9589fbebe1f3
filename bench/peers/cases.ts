import { readFileSync } from 'node:fs';
import path from 'node:path';
import { tiller } from './agents.js';
import type { Reply } from './model.js';
import { trial } from './trial.js';

interface Case {
  /** The file, with this word in it. */
  bytes?(word: string): Buffer;
  word?: string;
  /** A faulty edit is followed by the whole one, as a model would try again. */
  replies?(edit: Reply): Reply[];
}

const utf8 = (text: string) => (word: string) => Buffer.from(text.split('_').join(word));
const GBK_COMMENT = Buffer.from('d6d0cec4', 'hex');
const cutAt = ' striped';

const CASES: Record<string, Case> = {
  LF: {},
  CRLF: { bytes: utf8('one\r\nsee _ cat\r\n') },
  'mixed line endings': { bytes: utf8('one\r\ntwo\nsee _ cat\r\nfour\n') },
  'UTF-8 BOM': { bytes: utf8('\ufeffone\nsee _ cat\n') },
  GBK: { bytes: (word) => Buffer.concat([GBK_COMMENT, Buffer.from(`\nsee ${word} cat\n`), GBK_COMMENT]) },
  'UTF-16': { bytes: (word) => Buffer.from(`\ufeffone\nsee ${word} cat\n`, 'utf16le') },
  'no last newline': { bytes: utf8('one\nsee _ cat') },
  '$& in the new text': { word: 'a$&b' },
  'a stream that is reset': { replies: (edit) => [{ ...edit, fault: 'reset', cutAt }, edit] },
  'a rate limit': { replies: (edit) => [{ fault: 'rate limit' }, edit] },
  'deltas with no index': { replies: (edit) => [{ ...edit, fault: 'no index' }] },
  'one delta with no index': { replies: (edit) => [{ ...edit, fault: 'no index, one delta' }] },
  'arguments cut short': { replies: (edit) => [{ ...edit, cutAt }, edit] },
  'arguments cut by the output limit': { replies: (edit) => [{ ...edit, fault: 'length', cutAt }, edit] },
};

/** Has Tiller change one word, in each kind of file and through each fault, and compares the bytes. */
export async function editsAndFaults(scratch: string): Promise<{ total: number; failed: string[] }> {
  const failed: string[] = [];
  for (const [name, each] of Object.entries(CASES)) {
    const { bytes = utf8('one\nsee _ cat\n'), word = 'the big striped', replies = (edit) => [edit] } = each;
    const edit = { tool: 'edit_file', args: { path: 'a.txt', edits: [{ old_text: 'teh', new_text: word }] } };
    const agent = tiller();
    const { finished, folder } = await trial(scratch, agent, { 'a.txt': bytes('teh') }, () => [
      agent.read('a.txt'),
      ...replies(edit),
    ]);
    if (!finished || !readFileSync(path.join(folder, 'a.txt')).equals(bytes(word))) failed.push(name);
  }
  return { total: Object.keys(CASES).length, failed };
}
