import type { Settings } from '../../workspace/settings.js';

export type Environment = Record<string, string>;

/** Nobody can answer a pager, an editor or a password prompt. */
export const NO_PROMPTS: Environment = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  GH_PAGER: 'cat',
  PSQL_PAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
  // An editor that fails makes git give up, where one that succeeds would accept a rebase unseen.
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'false',
  GIT_SEQUENCE_EDITOR: 'false',
  GIT_MERGE_AUTOEDIT: 'no',
  GIT_TERMINAL_PROMPT: '0',
  GH_PROMPT_DISABLED: '1',
  PIP_NO_INPUT: '1',
  DEBIAN_FRONTEND: 'noninteractive',
};

/** An environment for a child process: `base` without any variable that holds one of Tiller's keys. */
export function cleanEnvironment(base: Record<string, string | undefined>, settings: Settings): Environment {
  const keyNames = [
    'TILLER_API_KEY',
    settings.embeddings.apiKeyEnv,
    ...settings.models.map((model) => model.apiKeyEnv),
    ...Object.values(settings.services).map((service) => service.apiKeyEnv),
    ...Object.values(settings.databases).map((database) => database.passwordEnv),
  ];
  // Windows ignores the letter case of names.
  const hidden = new Set(keyNames.map((name) => name?.toUpperCase()));
  const kept = Object.entries(base).filter(
    (entry): entry is [string, string] => entry[1] !== undefined && !hidden.has(entry[0].toUpperCase()),
  );
  return Object.fromEntries(kept);
}
