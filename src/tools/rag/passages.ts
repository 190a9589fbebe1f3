import { citation } from '../../engines/documents/citation.js';
import { charBudget } from '../../engines/documents/reader.js';
import type { Passage } from '../../engines/retrieval/chunks.js';
import { oneLine } from '../../engines/services/untrusted.js';
import type { ToolView } from '../../protocol/views.js';
import type { ToolContext } from '../define.js';

/** As many passages as fit in one result, each under a link to its place. */
export function presentPassages(
  passages: (Passage & { path: string })[],
  { model }: ToolContext,
): { text: string; view?: ToolView; shown: number } {
  const blocks: string[] = [];
  let room = charBudget(model);
  for (const passage of passages) {
    const block = `${citation(passage)}${passage.heading ? ` ${passage.heading}` : ''}\n${passage.text}`;
    if ((room -= block.length) < 0 && blocks.length > 0) break;
    blocks.push(block);
  }
  const locations = passages
    .slice(0, Math.min(blocks.length, 30))
    .map(({ path, line, page, text }) => ({ path, line, page, text: oneLine(text, 160) }));
  const view: ToolView | undefined =
    blocks.length > 0 ? { kind: 'locations', locations, total: passages.length } : undefined;
  return { text: blocks.join('\n\n'), view, shown: blocks.length };
}
