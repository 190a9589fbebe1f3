import { restrictingRule } from '../../../permissions/rules.js';
import type { ToolContext } from '../../define.js';

/** The approval chain sees only the folder that is searched. A file in it that a rule guards is left out here. */
export function withheldByRules(tool: string, { settings, files }: ToolContext): (file: string) => boolean {
  const { deny, ask } = settings.rules;
  const rules = { allow: [], deny: [...deny, ...ask].filter(({ path }) => path !== undefined), ask: [] };
  if (rules.deny.length === 0) return () => false;
  const policies = [tool, 'read_file'].map((name) => ({ tool: name, files, settings: { ...settings, rules } }));
  return (file) => policies.some((policy) => restrictingRule('deny', policy, { paths: [file] }));
}
