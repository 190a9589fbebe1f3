import { agentTextTranslator, PLACEHOLDER } from '../src/protocol/agent-text.js';

const translations = JSON.parse(document.getElementById('translations')?.textContent ?? '{}') as Record<
  string,
  string
>;

/** Translates an English literal and fills in `{0}`, `{1}` and so on, as `vscode.l10n.t` does. */
export function t(english: string, ...args: (string | number)[]): string {
  return (translations[english] ?? english).replace(PLACEHOLDER, (_, index: string) => String(args[+index]));
}

export const translateAgentText = agentTextTranslator(translations);
