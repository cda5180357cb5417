import { matchesWildcards } from '../core/base/wildcards.ts';
import { isOption } from './args.ts';
import { coversUrl, deniesCommand, deniesPath, urlOf } from './matching.ts';
import { asNamed, type Need } from './needs.ts';
import { type Ground, isKnown, locate } from './places.ts';
import type { Rule } from './rules.ts';

/** A program that we don't know may be one that runs its arguments, as `watch git push` does. */
function readings(need: Extract<Need, { kind: 'run' }>): string[][] {
  const { words } = need.call;
  if (need.use.does !== 'other' || words[0] === 'git') return [words];
  const inner = words
    .slice(1, 20)
    .map((word, at) => (/\s/.test(word) ? word.split(/\s+/, 50) : words.slice(at + 1, 70)));
  return [words, ...inner.filter(([first = '']) => !isOption(first))];
}

/** `maybe` when the rule could apply to something that is known only once the command runs. */
export function denies(rule: Rule, need: Need, ground: Ground): boolean | 'maybe' {
  if (need.kind === 'unclear') return 'maybe';
  switch (rule.kind) {
    case 'command': {
      if (need.kind !== 'run' && need.kind !== 'passing') return false;
      const answers = (need.kind === 'run' ? readings(need) : [need.words]).map((words) =>
        deniesCommand(rule, words, ground),
      );
      return answers.includes(true) || (answers.includes('maybe') && 'maybe');
    }
    case 'edit':
      if (need.kind !== 'write') return false;
      if (!need.place) return 'maybe';
      return [need.place, need.named].some((place) => place && deniesPath(rule.pattern, place, ground, need.removes));
    case 'read':
      if (need.kind !== 'read') return false;
      return need.paths
        .flatMap((path) => [locate(path, ground), asNamed(path.slice(-4096), ground)])
        .some((place) => place && deniesPath(rule.pattern, place, ground, false));
    case 'fetch': {
      const fetches = need.kind === 'run' && need.use.does === 'other';
      const urls = fetches ? need.call.words.slice(1).filter(isKnown) : need.kind === 'fetch' ? [need.url] : [];
      const takesHosts = !fetches || /(?:curl|wget)$/.test(need.call.words[0] ?? '');
      return urls
        .filter((text) => takesHosts || text.includes('://'))
        .map(urlOf)
        .some((url) => url && coversUrl(rule.pattern, url));
    }
    case 'tool':
      return need.kind === 'tool' && matchesWildcards(rule.pattern.toLowerCase(), need.title.toLowerCase());
    case 'line':
      return false;
  }
}
