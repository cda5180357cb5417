import { isAgentSettings } from '../core/base/agent-settings.ts';
import { oneLine } from '../core/base/text.ts';
import { matchesWildcards } from '../core/base/wildcards.ts';
import type { Action, Write } from './actions.ts';
import type { Call } from './calls.ts';
import { allowsCommand, allowsPath, coversUrl, urlOf, withWorktreeVariable } from './matching.ts';
import { expandTilde, isAbsolute, isInGitFolder, isKnown, type PathContext, UNKNOWN } from './paths.ts';
import { quoteWords, type Rule } from './rules.ts';

export const CHANGES_SETTINGS = "It changes an agent CLI's settings, which could widen an agent's rights.";

/** Whether an action changes an agent CLI's settings, by the path as it is written or by where it leads. */
export const changesAgentSettings = (action: Action): boolean =>
  action.kind === 'write' &&
  [action.target, action.lexical].some((path) => path && isAgentSettings(path.relative ?? path.absolute));

/**
 * Whether a write stays in the worktree, leaves git's own files and the CLIs' settings alone, and does not remove the
 * whole worktree.
 */
function isOrdinary(write: Write): boolean {
  const { target, removes } = write;
  if (target?.relative === undefined || isInGitFolder(target) || changesAgentSettings(write)) return false;
  return !(removes && target.relative === '.');
}

function reasonToAskAboutWrite(write: Write): string | undefined {
  const { target } = write;
  if (isOrdinary(write)) return undefined;
  if (!target) return "Which file it changes can't be told beforehand.";
  if (changesAgentSettings(write)) return CHANGES_SETTINGS;
  if (target.relative === undefined) return `${asInlineCode([target.absolute])} is outside the worktree.`;
  return target.relative === '.' ? 'It removes the whole worktree.' : "It changes git's own files.";
}

/** Git's own files and the CLIs' settings are covered only by a rule that names them. */
function allowsWrite(pattern: string, write: Write, context: PathContext): boolean {
  const { target } = write;
  if (!target || !allowsPath(pattern, target, context)) return false;
  if (changesAgentSettings(write)) return isAgentSettings(pattern);
  return target.relative === undefined || isOrdinary(write) || /\.git(?:\/|$)/i.test(pattern);
}

/** Formats words as short inline code for a message. */
export const asInlineCode = (words: readonly string[]): string =>
  `\`${oneLine(words.join(' ').replaceAll(UNKNOWN, '…'), 80)}\``;

/** Why a person must be asked about this action in the mode `workspace`, or undefined if it is ordinary work. */
export function reasonToAsk(action: Action): string | undefined {
  switch (action.kind) {
    case 'run':
      return action.classification.category === 'other'
        ? `${asInlineCode(action.call.words)} is not on the allow list.`
        : undefined;
    case 'write':
      return reasonToAskAboutWrite(action);
    case 'outside':
      return action.target
        ? `${asInlineCode(action.call.words)} works on ${asInlineCode([action.target.absolute])}, outside the worktree.`
        : `Where ${asInlineCode(action.call.words)} works can't be told beforehand.`;
    case 'fetch':
      return `It fetches ${asInlineCode([action.url])}.`;
    case 'tool':
      return `${asInlineCode([action.title])} is not on the allow list.`;
    case 'unusual':
    case 'unclear':
      return action.why;
    default:
      return undefined;
  }
}

/** A rule for a wrapper counts only if it also names the wrapped command: `npx vitest` does, and `npx` does not. */
function allowsCall(rule: Rule, { words, wrappers }: Call, context: PathContext): boolean {
  if (rule.kind !== 'command') return false;
  const namesInner = (outer: string[]) =>
    rule.words.at(-1) === '*' || rule.words.length > outer.indexOf(words[0] ?? '', 1);
  return [words, ...wrappers.filter(namesInner)].some((command) => allowsCommand(rule, command, context));
}

/**
 * Whether an allow rule covers an action. A rule for a command covers that command's work in the worktree. Outside the
 * worktree it covers only the absolute paths that the rule itself names.
 */
export function grants(rule: Rule, action: Action, context: PathContext): boolean {
  const namesPath = (word: string) =>
    rule.kind === 'command' &&
    isAbsolute(word) &&
    rule.words.some((ruleWord) => expandTilde(ruleWord, context.home) === word);
  switch (action.kind) {
    case 'run':
      return allowsCall(rule, action.call, context);
    case 'outside':
      if (rule.kind === 'edit') return !!action.target && allowsPath(rule.pattern, action.target, context);
      return namesPath(action.word) && allowsCall(rule, action.call, context);
    case 'write': {
      if (rule.kind === 'edit') return allowsWrite(rule.pattern, action, context);
      const { by } = action;
      return !!by && (isOrdinary(action) || namesPath(by.word)) && allowsCall(rule, by.call, context);
    }
    case 'fetch': {
      const url = urlOf(action.url);
      return rule.kind === 'fetch' && !!url && coversUrl(rule.pattern, url);
    }
    case 'tool':
      return rule.kind === 'tool' && matchesWildcards(rule.pattern, withWorktreeVariable(action.title, context).trim());
    default:
      return false;
  }
}

/** The narrowest rule that allows this action, or undefined if only a rule for the whole command line would. */
export function ruleFor(action: Action, context: PathContext): string | undefined {
  const exactly = ({ words, input }: Call) =>
    words.every(isKnown) && input === undefined
      ? `exact:${quoteWords(words.map((word) => withWorktreeVariable(word, context)))}`
      : undefined;
  switch (action.kind) {
    case 'run':
      return exactly(action.call);
    case 'write':
      if (action.by) return isOrdinary(action) ? exactly(action.by.call) : undefined;
      if (!action.target || action.target.relative === '.') return undefined;
      return `edit:${action.target.relative === undefined ? action.target.absolute : `./${action.target.relative}`}`;
    case 'fetch': {
      const host = urlOf(action.url)?.host;
      return host ? `fetch:${host}` : undefined;
    }
    case 'tool':
      // A `*` in the title must not become a wildcard that matches any text.
      return action.title.trim()
        ? `tool:${withWorktreeVariable(action.title, context).trim().replaceAll('*', '?')}`
        : undefined;
    default:
      return undefined;
  }
}
