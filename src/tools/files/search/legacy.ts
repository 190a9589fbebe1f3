import { findHits, MAX_LINE_BYTES, type Hit, type Searcher } from './hits.js';

const TAIL = String.raw`[\x80-\xbf]`;
const NO_TAIL = String.raw`(?:[^\x80-\xbf]|$)`;

/** The ways in which bytes fail to be UTF-8: a lead that cannot be, too few tail bytes, or one too many. */
const NOT_UTF8 = `(?-u:${[
  String.raw`[\xc0\xc1\xf5-\xff]|\xe0[\x80-\x9f]|\xed[\xa0-\xbf]|\xf0[\x80-\x8f]|\xf4[\x90-\xbf]`,
  String.raw`(?:[\xc2-\xf4]|[\xe0-\xf4]${TAIL}|[\xf0-\xf4]${TAIL}{2})${NO_TAIL}`,
  String.raw`(?:^|[\x00-\x7f]|[\xc2-\xdf]${TAIL}|[\xe0-\xef]${TAIL}{2}|${TAIL}{3})${TAIL}`,
].join('|')})`;

/**
 * The hits in UTF-8 files, and the files that may be in another encoding, where ripgrep cannot match non-ASCII text.
 * One pass looks for both, since opening the files is most of the cost.
 */
export async function findHitsAndLegacy(
  searcher: Searcher,
  args: string[],
  wanted: (file: string) => boolean,
): Promise<{ hits: Hit[]; legacy: Set<string> }> {
  const legacy = new Set<string>();
  const isCertain = (file: string, text: string): boolean => {
    if (!wanted(file)) return false;
    // A long line is cut, perhaps before the bytes that made it match.
    if (text.includes('\uFFFD') || Buffer.byteLength(text) >= MAX_LINE_BYTES) legacy.add(file);
    return !legacy.has(file);
  };
  // Neither plain text nor a pattern that needs PCRE2 can share a pass with a pattern of bytes.
  const inTwoPasses = async (): Promise<Hit[]> => {
    const hits = await findHits(searcher, args, wanted);
    await findHits({ ...searcher, pattern: NOT_UTF8, literal: false }, ['--max-count=1', ...args], isCertain);
    return hits;
  };
  const hits = searcher.literal
    ? await inTwoPasses()
    : await findHits(searcher, [`--regexp=${NOT_UTF8}`, ...args], isCertain).catch(inTwoPasses);
  return { hits: hits.filter(({ path }) => !legacy.has(path)), legacy };
}
