import { oneLine } from '../core/base/text.ts';
import { matchesWildcards } from '../core/base/wildcards.ts';
import type { Call } from './calls.ts';
import { allowsCommand, allowsPath, coversUrl, portable, urlOf } from './matching.ts';
import type { Need, Write } from './needs.ts';
import { atHome, type Ground, inGitData, isAbsolute, isKnown, UNKNOWN } from './places.ts';
import { type Rule, spell } from './rules.ts';

/** In the worktree, and neither git's own files nor the worktree as a whole. */
const isOrdinary = ({ place, removes }: Write): boolean =>
  place?.relative !== undefined && !inGitData(place) && !(removes && place.relative === '.');

export const shown = (words: readonly string[]): string =>
  `\`${oneLine(words.join(' ').replaceAll(UNKNOWN, '…'), 80)}\``;

/** Why mode `workspace` leaves this to a person, if it does. */
export function objection(need: Need): string | undefined {
  switch (need.kind) {
    case 'run':
      return need.use.does === 'other' ? `${shown(need.call.words)} is not on the allow list.` : undefined;
    case 'write': {
      if (isOrdinary(need)) return undefined;
      if (!need.place) return "Which file it changes can't be told beforehand.";
      if (need.place.relative === undefined) return `${shown([need.place.absolute])} is outside the worktree.`;
      return need.place.relative === '.' ? 'It removes the whole worktree.' : "It changes git's own files.";
    }
    case 'reach':
      return need.place
        ? `${shown(need.call.words)} works on ${shown([need.place.absolute])}, outside the worktree.`
        : `Where ${shown(need.call.words)} works can't be told beforehand.`;
    case 'fetch':
      return `It fetches ${shown([need.url])}.`;
    case 'tool':
      return `${shown([need.title])} is not on the allow list.`;
    case 'unusual':
    case 'unclear':
      return need.why;
    default:
      return undefined;
  }
}

/** A rule for a wrapper counts only if it goes on to name what is wrapped: `npx vitest` does, `npx` doesn't. */
function allowsCall(rule: Rule, { words, wrappers }: Call, ground: Ground): boolean {
  if (rule.kind !== 'command') return false;
  const namesInner = (outer: string[]) =>
    rule.words.at(-1) === '*' || rule.words.length > outer.indexOf(words[0] ?? '', 1);
  return [words, ...wrappers.filter(namesInner)].some((spelling) => allowsCommand(rule, spelling, ground));
}

/** A rule for a command covers its work in the worktree, and elsewhere only paths that the rule spells out in full. */
export function grants(rule: Rule, need: Need, ground: Ground): boolean {
  const spellsOut = (word: string) =>
    rule.kind === 'command' && isAbsolute(word) && rule.words.some((own) => atHome(own, ground.home) === word);
  switch (need.kind) {
    case 'run':
      return allowsCall(rule, need.call, ground);
    case 'reach':
      if (rule.kind === 'edit') return !!need.place && allowsPath(rule.pattern, need.place, ground);
      return spellsOut(need.word) && allowsCall(rule, need.call, ground);
    case 'write': {
      const { place, by } = need;
      if (rule.kind !== 'edit')
        return !!by && (isOrdinary(need) || spellsOut(by.word)) && allowsCall(rule, by.call, ground);
      if (!place || (place.relative !== undefined && !isOrdinary(need) && !/\.git(?:\/|$)/i.test(rule.pattern)))
        return false;
      return allowsPath(rule.pattern, place, ground);
    }
    case 'fetch': {
      const url = urlOf(need.url);
      return rule.kind === 'fetch' && !!url && coversUrl(rule.pattern, url);
    }
    case 'tool':
      return rule.kind === 'tool' && matchesWildcards(rule.pattern, portable(need.title, ground).trim());
    default:
      return false;
  }
}

/** The narrowest rule that grants this, where there is one short of the whole command line. */
export function ruleFor(need: Need, ground: Ground): string | undefined {
  const exactly = ({ words, input }: Call) =>
    words.every(isKnown) && input === undefined
      ? `exact:${spell(words.map((word) => portable(word, ground)))}`
      : undefined;
  switch (need.kind) {
    case 'run':
      return exactly(need.call);
    case 'write':
      if (need.by) return isOrdinary(need) ? exactly(need.by.call) : undefined;
      if (!need.place || need.place.relative === '.') return undefined;
      return `edit:${need.place.relative === undefined ? need.place.absolute : `./${need.place.relative}`}`;
    case 'fetch': {
      const host = urlOf(need.url)?.host;
      return host ? `fetch:${host}` : undefined;
    }
    case 'tool':
      // A star in a title is not to be read as a wildcard.
      return need.title.trim() ? `tool:${portable(need.title, ground).trim().replaceAll('*', '?')}` : undefined;
    default:
      return undefined;
  }
}
