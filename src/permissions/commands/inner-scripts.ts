import { isWrapper, programName } from './matching.js';

const SHELLS = /^((ba|da|z|k)?sh|pwsh|powershell|cmd|su)$/;
const EVALUATORS = /^(eval|trap|watch|iex|invoke-expression)$/;

/** The text that a command hands to a shell. Undefined if it runs commands that the line does not show. */
export function innerScripts(words: string[]): string[] | undefined {
  const first = programName(words[0] ?? '');
  const programs = isWrapper(first) || first === 'find' ? words.map(programName) : [first];
  const at = programs.findIndex((name) => SHELLS.test(name) || EVALUATORS.test(name));
  if (at < 0) return [];
  const rest = words.slice(at + 1);
  if (EVALUATORS.test(programs[at]!)) return rest.length > 0 ? [rest.join(' ')] : undefined;
  if (rest.some((word) => /^-(ec|enc\w*)$/i.test(word)) && /^p/.test(programs[at]!)) return undefined;
  const flag = rest.findIndex((word) => /^(-[a-z]*c|-command|\/c)$/i.test(word));
  if (flag >= 0) return [rest.slice(flag + 1).join(' ')];
  // With no script file, a shell runs what is piped to it.
  return rest.every((word) => word.startsWith('-')) && !rest.includes('--version') ? undefined : [];
}
