import type { Tool } from '../../core/tool.js';

/** These need no permission, yet change something or belong to a shell. */
const WITHHELD = new Set(['remember', 'forget', 'shell_output', 'shell_kill']);
/** These declare more than a call needs unless it saves a file, which the approval chain then denies. */
const HARMLESS = new Set(['human_in_loop', 'generate_chart', 'bibtex_generate']);

/** A tool as a run that only reads has it. One that is not listed is still refused by name, with the reason. */
export function forReadOnlyRun(tool: Tool, reason: string): Tool {
  if (WITHHELD.has(tool.name))
    return { ...tool, unlisted: true, execute: () => ({ ok: false, text: `Denied: ${reason}` }) };
  const onlyReads = (tool.permissions ?? []).every((need) => need === 'read' || need === 'network');
  return onlyReads || HARMLESS.has(tool.name) ? tool : { ...tool, unlisted: true };
}
