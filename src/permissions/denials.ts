import { matchesWildcards } from '../core/base/wildcards.ts';
import { type Action, normalizePath } from './actions.ts';
import { coversUrl, deniesCommand, deniesPath, urlOf } from './matching.ts';
import { commandsInArguments } from './mentions.ts';
import { isKnown, type PathContext, resolvePath } from './paths.ts';
import type { Rule } from './rules.ts';

/**
 * The commands that a call may amount to. An unknown program may run its arguments, as `watch git push` does, so each
 * of its arguments is also tried as the start of a command.
 */
function possibleCommands({ call: { words }, classification }: Extract<Action, { kind: 'run' }>): string[][] {
  if (classification.category !== 'other' || words[0] === 'git') return [words];
  return [words, ...commandsInArguments(words)];
}

function commandsIn(action: Action): string[][] {
  if (action.kind === 'run') return possibleCommands(action);
  return action.kind === 'neutral' ? [action.words] : [];
}

/** The addresses that an action may fetch. Only for `curl` and `wget` does a bare host name count as one. */
function urlsIn(action: Action): string[] {
  if (action.kind === 'fetch') return [action.url];
  if (action.kind !== 'run' || action.classification.category !== 'other') return [];
  const [program = '', ...args] = action.call.words;
  const takesBareHosts = /(?:curl|wget)$/.test(program);
  return args.filter((word) => isKnown(word) && (takesBareHosts || word.includes('://')));
}

/** Whether a deny rule forbids an action. Returns `maybe` if that is known only once the command runs. */
export function denies(rule: Rule, action: Action, context: PathContext): boolean | 'maybe' {
  if (action.kind === 'unclear') return 'maybe';
  switch (rule.kind) {
    case 'command': {
      const answers = commandsIn(action).map((words) => deniesCommand(rule, words, context));
      return answers.includes(true) || (answers.includes('maybe') && 'maybe');
    }
    case 'edit':
      if (action.kind !== 'write') return false;
      if (!action.target) return 'maybe';
      return [action.target, action.lexical].some(
        (target) => target && deniesPath(rule.pattern, target, context, action.removes),
      );
    case 'read':
      if (action.kind !== 'read') return false;
      return action.paths
        .flatMap((path) => [resolvePath(path, context), normalizePath(path.slice(-4096), context)])
        .some((target) => target && deniesPath(rule.pattern, target, context, false));
    case 'fetch':
      return urlsIn(action)
        .map(urlOf)
        .some((url) => url && coversUrl(rule.pattern, url));
    case 'tool':
      return action.kind === 'tool' && matchesWildcards(rule.pattern.toLowerCase(), action.title.toLowerCase());
    case 'line':
      return false;
  }
}
