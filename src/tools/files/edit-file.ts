import * as z from 'zod';
import { defineTool } from '../define.js';
import { seenTexts } from './seen-texts.js';

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace text in a file. Each old_text must match once.',
  parameters: z.object({
    path: z.string(),
    edits: z
      .array(z.object({ old_text: z.string(), new_text: z.string(), replace_all: z.boolean().optional() }))
      .min(1),
  }),
  permissions: ['write'],
  schedule: 'gathered',
  everyday: true,
  touches: ({ path }) => ({ writes: [path] }),
  async execute({ path, edits }, context) {
    const { applyEdits } = await import('./edit/apply-edits.js');
    const seen = context.inRun ? context.use(seenTexts) : undefined;
    function apply(current: string | undefined): string {
      const text = applyEdits(context.files.display(path), current, edits);
      if (!current || seen?.has(path, current)) seen?.add(path, text);
      return text;
    }
    return context.changes.propose([{ kind: 'text', path, apply }]);
  },
});
