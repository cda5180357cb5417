import { MASK } from './names.ts';
import { MAX_LEAD_LENGTH, MAX_SECRET_LENGTH, SECRET_PATTERNS } from './patterns.ts';

const MATCHERS = SECRET_PATTERNS.map((pattern) => ({
  pattern,
  lead: pattern.start
    ? new RegExp(`(?=${pattern.start})(?<=${pattern.lead})`, 'g')
    : new RegExp(`(?<=${pattern.lead})`, 'gi'),
  hint: new RegExp(pattern.hint ?? '', 'i'),
  candidate: new RegExp(pattern.candidate, 'y'),
}));

type Matcher = (typeof MATCHERS)[number];

const ANY_HINT = new RegExp([...new Set(SECRET_PATTERNS.flatMap(({ hint }) => hint ?? []))].join('|'), 'i');

const REST_OF_WORD = /[^\s"'`]*/y;

function matchAt(regExp: RegExp, text: string, at: number): RegExpExecArray | null {
  regExp.lastIndex = at;
  return regExp.exec(text);
}

/** A matcher with the next place where its lead ends in the text, or null if there is none. */
interface Search {
  matcher: Matcher;
  next: RegExpExecArray | null;
}

/** Moves the searches on to `from`, and returns the first position where a secret could start, or the text's length. */
function nextPossibleStart(text: string, searches: Search[], from: number): number {
  for (const search of searches) {
    if (search.next && search.next.index < from) search.next = matchAt(search.matcher.lead, text, from);
  }
  return Math.min(...searches.map(({ next }) => next?.index ?? text.length));
}

interface Secret {
  start: number;
  end: number;
  /** It reached the maximum length, and so may go on after `end`. */
  truncated: boolean;
}

/** The secret whose lead ends at `at`, if any. Returns `undecided` if that depends on text that has not come yet. */
function secretAt(text: string, searches: Search[], at: number, last: boolean): Secret | 'undecided' | undefined {
  for (const { matcher, next } of searches) {
    if (next?.index !== at) continue;
    const groups = next.slice(1);
    if (matcher.pattern.acceptsLead?.(groups) === false) continue;
    const candidate = matchAt(matcher.candidate, text, at)?.[0] ?? '';
    if (at + candidate.length === text.length && !last) return 'undecided';
    const range = matcher.pattern.find(candidate, text.charAt(at + candidate.length), groups);
    if (range) return { start: at + range[0], end: at + range[1], truncated: candidate.length >= MAX_SECRET_LENGTH };
  }
  return undefined;
}

/** Masks what looks like a secret in a stream of text. Only a possible secret is held back, not the text before it. */
export class PatternFilter {
  readonly #matchers: Matcher[];
  /** The end of the text that has been passed on already, in which a lead may start. */
  #before = '';
  #held = '';
  /** The last secret was too long to hold back, and the rest of it is being dropped as it arrives. */
  #dropping = false;

  constructor(useHeuristics = true) {
    this.#matchers = useHeuristics ? MATCHERS : MATCHERS.filter(({ pattern }) => !pattern.heuristic);
  }

  /** Returns the masked text that can be passed on now. With `last`, nothing is held back. */
  push(chunk: string, last: boolean): string {
    const text = this.#before + this.#held + chunk;
    let at = this.#before.length;
    let copied = at;
    let output = '';
    const searches = this.#startSearches(text, at);

    while (at < text.length) {
      if (this.#dropping) {
        at += matchAt(REST_OF_WORD, text, at)?.[0].length ?? 0;
        copied = at;
        this.#dropping = at === text.length;
      }
      at = nextPossibleStart(text, searches, at);
      if (at === text.length) break;
      const secret = secretAt(text, searches, at, last);
      if (secret === 'undecided') break;
      if (!secret) {
        at++;
        continue;
      }
      output += text.slice(copied, secret.start) + MASK;
      at = secret.end;
      copied = at;
      this.#dropping = secret.truncated;
    }
    this.#before = text.slice(Math.max(0, at - MAX_LEAD_LENGTH), at);
    this.#held = text.slice(at);
    return output + text.slice(copied, at);
  }

  /** Patterns whose hint is not in the text are left out, since searching for a lead is slow. */
  #startSearches(text: string, from: number): Search[] {
    const hasAnyHint = ANY_HINT.test(text);
    return this.#matchers
      .filter(({ pattern, hint }) => !pattern.hint || (hasAnyHint && hint.test(text)))
      .map((matcher) => ({ matcher, next: matchAt(matcher.lead, text, from) }));
  }
}
