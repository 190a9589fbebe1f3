import type { Tool } from '../core/tool.js';
import { signatureOf } from '../core/tool-schema.js';

export type CatalogueStyle = 'lite' | 'compact';

// The compact limit holds every built-in tool, and keeps a large MCP server from filling the prompt.
const LIMITS: Record<CatalogueStyle, number> = { lite: 18, compact: 80 };
const LINE_CHARACTERS = 64;

/** Tells the model of the tools whose schemas are not in the request. */
export function catalogue(tools: readonly Tool[], style: CatalogueStyle): string {
  if (tools.length === 0) return '';
  const shown = acrossFamilies(tools, LIMITS[style]);
  const lines = shown.map((tool) =>
    style === 'lite' ? `${tool.name}: ${oneLine(tool)}` : signatureOf(tool),
  );
  const rest = tools.length - shown.length;
  return [
    'More tools, to load with tool_search:',
    ...lines,
    ...(rest > 0 ? [`…and ${rest} more.`] : []),
  ].join('\n');
}

/** Each family's first tool before any family's second, so that a short list shows the whole range. */
function acrossFamilies(tools: readonly Tool[], limit: number): Tool[] {
  const seen = new Map<string, number>();
  const ranked = tools.map((tool) => {
    const family = tool.family ?? tool.name;
    seen.set(family, (seen.get(family) ?? 0) + 1);
    return { tool, rank: seen.get(family) ?? 0 };
  });
  const chosen = ranked.toSorted((a, b) => a.rank - b.rank).slice(0, limit);
  return ranked.filter((entry) => chosen.includes(entry)).map(({ tool }) => tool);
}

function oneLine({ description }: Tool): string {
  const [sentence = ''] = description.trim().split(/[.;:](?:\s|$)|\n/);
  return sentence.length <= LINE_CHARACTERS
    ? sentence
    : `${sentence.slice(0, LINE_CHARACTERS).replace(/,?\s+\S*$/, '')}…`;
}
