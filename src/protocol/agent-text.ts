/** Marks, among the translations, a phrase that the agent writes. */
export const AGENT_PHRASE = 'agent: ';

export const PLACEHOLDER = /\{(\d+)\}/g;

/**
 * The agent writes its errors, warnings and decisions in English, for the log, the model and the CLI. This
 * translates the phrases in them where they are shown, and leaves the rest, such as a provider's own words.
 */
export function agentTextTranslator(translations: Record<string, string>): (text: string) => string {
  const phrases = Object.entries(translations)
    .filter(([key]) => key.startsWith(AGENT_PHRASE))
    // One phrase may be part of another.
    .sort(([a], [b]) => b.length - a.length)
    .map(([key, translation]) => phraseTranslator(key.slice(AGENT_PHRASE.length), translation));
  return (text) => phrases.reduce((result, translate) => translate(result), text);
}

function phraseTranslator(english: string, translation: string): (text: string) => string {
  const parts = english.split(PLACEHOLDER);
  const words = parts.filter((_, index) => index % 2 === 0);
  const source = parts
    .map((part, index) => (index % 2 ? `(?<p${part}>.+?)` : part.replace(/[^\w\s]/g, '\\$&')))
    .join('');
  // A placeholder at either end runs to that end of the line.
  const pattern = new RegExp(`${words[0] ? '' : '^'}${source}${words.at(-1) ? '' : '$'}`, 'gm');
  const replacement = translation.replace(PLACEHOLDER, '$$<p$1>');
  return (text) => (words.every((part) => text.includes(part)) ? text.replace(pattern, replacement) : text);
}
