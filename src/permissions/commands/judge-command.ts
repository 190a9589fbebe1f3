import { existsSync } from 'node:fs';
import type { Dialect } from '../../engines/shell/default-shell.js';
import type { Grant } from '../grants.js';
import { readsOutside } from '../judge-path.js';
import { allowedByRule } from '../judge-tool.js';
import { locate } from '../places.js';
import { flagAllows, grantReason, grantsOf, lastingOffers, WARNINGS } from '../question.js';
import type { Judgement, Offer, Policy, Question, Warning } from '../question.js';
import { allowingRules, ruleReason } from '../rules.js';
import { insideBareRepository, namesDrive, placesNamed, possibleFolders } from './arguments.js';
import { ruleWords, startsWith } from './matching.js';
import { covers, grantablePrefix } from './prefixes.js';
import { isReadOnly, readOnlyNames } from './read-only.js';

export interface CommandLine {
  text: string;
  cwd: string;
  dialect: Dialect;
  /** Its commands, if it is plain words. */
  plain?: string[][];
}

/** Leave for the commands that start with `prefix`. */
interface Leave {
  prefix: string[];
  reason: string;
}

/** What stands between one command and running unasked. */
interface Finding {
  words: string[];
  leave?: Leave;
  warning?: Warning;
}

/** A line passes if it is granted whole, or if it is plain words and each of its commands is allowed. */
export async function judgeCommand(line: CommandLine, policy: Policy): Promise<Judgement> {
  const whole = leaveForLine(line, policy);
  if (whole) return { allowed: whole };
  const findings = await Promise.all((line.plain ?? []).map((words) => examine(words, line, policy)));
  const open = findings.filter(({ leave, warning }) => !leave || warning);
  if (line.plain && open.length === 0)
    return { allowed: [...new Set(findings.map(({ leave }) => leave?.reason))].join('; ') };
  return { ask: questionFor(line, open, policy) };
}

export function leaveForLine({ text, cwd }: CommandLine, policy: Policy): string | undefined {
  if (flagAllows(policy, 'execute')) return '--allow execute';
  const grant = grantsOf(policy, 'line').find(({ line }) => line === text);
  return grant ? grantReason(grant) : allowedByRule({ paths: [cwd] }, policy);
}

async function examine(words: string[], line: CommandLine, policy: Policy): Promise<Finding> {
  const leaves = leavesFor(words, line, policy).filter(({ prefix }) => startsWith(words, prefix));
  const readOnly = isReadOnly(words, line.plain ?? [], line.dialect);
  const [setGrant] = readOnly ? grantsOf(policy, 'read_only_commands') : [];
  const leave =
    leaves.find(({ prefix }) => covers(prefix, words, line.dialect)) ??
    (setGrant && { prefix: words.slice(0, 1), reason: 'A read-only command' });
  const warning = await protectedArgument(words, leave?.prefix.length ?? 1, readOnly, line, policy);
  return {
    words,
    leave,
    warning: warning ?? (!leave && leaves.length > 0 ? WARNINGS.riskyArgument : undefined),
  };
}

/** Longest first, since the words that the user wrote out need no further check. */
function leavesFor(words: string[], { cwd }: CommandLine, policy: Policy): Leave[] {
  return [
    ...allowingRules(policy, { paths: [cwd], commands: [words] }).map((rule) => ({
      prefix: ruleWords(rule.command ?? ''),
      reason: ruleReason('allow', rule),
    })),
    ...(policy.flags.commands ?? []).map((text) => ({
      prefix: ruleWords(text),
      reason: `--allow-command ${text}`,
    })),
    ...grantsOf(policy, 'command').map((grant) => ({ prefix: grant.words, reason: grantReason(grant) })),
  ].sort((a, b) => b.prefix.length - a.prefix.length);
}

async function protectedArgument(
  words: string[],
  covered: number,
  readOnly: boolean,
  line: CommandLine,
  policy: Policy,
): Promise<Warning | undefined> {
  const { roots } = policy.files;
  const folders = possibleFolders(line.plain ?? [], line.cwd);
  const rest = words[0] === 'echo' ? [] : words.slice(covered);
  if (!folders || namesDrive(rest, line.dialect)) return WARNINGS.outside;
  const workplaces = await Promise.all(folders.map((folder) => locate(folder, roots)));
  const named = [...(await placesNamed(rest, folders, roots)), ...workplaces];
  if (named.some(({ secret }) => secret)) return WARNINGS.secret;
  for (const place of named) {
    // What a reading command names but does not exist is no path at all: `grep /api/ routes.js`.
    if (readOnly ? existsSync(place.real) && (await readsOutside(place, policy)) : place.outside)
      return WARNINGS.outside;
  }
  const inBareRepository =
    words[0] === 'git' && folders.some((folder) => insideBareRepository(folder, roots));
  return inBareRepository || (!readOnly && named.some(({ control }) => control))
    ? WARNINGS.control
    : undefined;
}

function questionFor(line: CommandLine, open: Finding[], policy: Policy): Question {
  const warnings = line.plain ? open.flatMap(({ warning }) => warning ?? []) : [WARNINGS.notPlain];
  const secret = warnings.includes(WARNINGS.secret);
  const prefixes = open.map(({ words }) => grantablePrefix(words, line.dialect));
  const byWords = warnings.length === 0 && prefixes.every((prefix) => prefix !== undefined);
  const grants: Grant[] = byWords
    ? prefixes.map((words) => ({ kind: 'command', scope: 'chat', words }))
    : [{ kind: 'line', scope: 'chat', line: line.text }];
  const commandFlags = open.map(
    ({ words }, index) => `--allow-command "${(prefixes[index] ?? words.slice(0, 1)).join(' ')}"`,
  );
  return {
    need: 'execute',
    subjects: [line.text],
    detail: line.cwd,
    warning: secret ? WARNINGS.secret : warnings[0],
    offers: secret ? [] : [...lastingOffers(grants), ...readOnlyOffer(line.dialect, policy)],
    flag:
      warnings.length > 0 ? '--allow execute' : `${[...new Set(commandFlags)].join(' ')} or --allow execute`,
  };
}

function readOnlyOffer(dialect: Dialect, policy: Policy): Offer[] {
  const kind = 'read_only_commands';
  if (grantsOf(policy, kind).length > 0) return [];
  return [{ kind, grants: [{ kind, scope: 'always' }], covers: readOnlyNames(dialect) }];
}
