import * as z from 'zod';
import type { Change } from '../../workspace/types.js';
import { defineTool } from '../define.js';
import { seenTexts } from './seen-texts.js';

const COMMENT = /^\s*(?:\/\/|#|\/\*|\{\/\*|<!--|--|;|\.\.\.|…)/;
const STANDS_FOR_CODE =
  /\b(?:rest of|remain(?:s|ing|der)|unchanged|existing code|same as|previous code|omitted)\b|其余|保持不变|省略/i;

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, or replace one you have read.',
  parameters: z.object({ path: z.string(), content: z.string() }),
  permissions: ['write'],
  schedule: 'gathered',
  everyday: true,
  touches: ({ path }) => ({ writes: [path] }),
  async execute({ path, content }, context) {
    const { keepLineEndings } = await import('../../workspace/text/line-diff.js');
    const name = context.files.display(path);
    const seen = context.inRun ? context.use(seenTexts) : undefined;
    let proposedOn: string | undefined;
    const change: Extract<Change, { kind: 'text' }> = {
      kind: 'text',
      path,
      apply(current = '') {
        if (current !== (proposedOn ??= current)) throw new Error('Read it again before you replace it.');
        if (current && seen && !seen.has(path, current))
          throw new Error(`You have not read ${name} as it is now. Read it first, or use edit_file.`);
        // The file keeps its own BOM, and its line endings unless the content spells out others.
        const body = current ? content.replace(/^\uFEFF/, '') : content;
        const text = body.includes('\r') ? body : keepLineEndings(current, body);
        change.warning = placeholderWarning(current, text);
        seen?.add(path, text);
        return text;
      },
    };
    return context.changes.propose([change]);
  },
});

/** Models sometimes write "the rest is unchanged" in place of the rest. */
function placeholderWarning(current: string, text: string): string | undefined {
  if (text.length > current.length * 0.7) return undefined;
  const placeholder = text
    .split('\n')
    .find((line) => COMMENT.test(line) && STANDS_FOR_CODE.test(line) && !current.includes(line.trim()));
  return (
    placeholder &&
    `This removes much of the file, and "${placeholder.trim().slice(0, 100)}" looks like a placeholder for it.`
  );
}
