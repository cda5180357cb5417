const MAX_CHARS = 10_000;
const PRINTABLE = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));
const CANDIDATES = [...'s0S', ...PRINTABLE.slice(1), ' '];

/** Matches one token of a regular expression: the opening of a group, a quantifier, or a pattern for one character. */
const TOKEN = /\((?:\?(?:<?[=!]|:|<\w+>))?|(?:[*+?]|\{\d+,?\d*\})\??|\[(?:\\.|[^\]\\])*\]|\\[pP]\{[^}]*\}|\\.|./gsu;

function characterFor(token: string): string {
  if (/^(?:[$^]|\\[bB])$/.test(token)) return '';
  if (!/^[[\\.]/.test(token)) return token;
  const matcher = new RegExp(token, /\\[pP]/.test(token) ? 'u' : '');
  return [...CANDIDATES, ...token].find((each) => matcher.test(each)) ?? '';
}

/**
 * A short text that matches a regular expression, using the first of any alternatives. Repeats are extended, from the
 * left, to add about `extraLength` characters. Lookarounds and back-references are ignored, so the text may not match a
 * pattern that has them.
 */
export function textFor(pattern: string, extraLength = 0): string {
  const tokens = (pattern.match(TOKEN) ?? []).reverse();
  let lengthToAdd = extraLength;

  function repeatCount(quantifier: string, width: number): number {
    const [, least = quantifier[0] === '+' ? 1 : 0, comma, most] = /\{(\d+)(,?)(\d*)/.exec(quantifier) ?? [];
    const limit = quantifier[0] === '?' ? 1 : Number(most || (comma === '' ? least : MAX_CHARS));
    const extra = Math.max(0, Math.min(limit - Number(least), Math.ceil(lengthToAdd / width)));
    lengthToAdd -= extra * width;
    return Math.min(Number(least) + extra, MAX_CHARS / width);
  }

  /** The text for one token, repeated as often as the quantifier after it requires. */
  function term(token: string): string {
    const inner = token.startsWith('(') ? group() : characterFor(token);
    const isLookaround = /^\(\?<?[=!]/.test(token);
    const part = isLookaround ? '' : inner;
    const hasQuantifier = /^(?:[*+?]|\{\d)/.test(tokens.at(-1) ?? '');
    return hasQuantifier ? part.repeat(repeatCount(tokens.pop() ?? '', part.length || 1)) : part;
  }

  /** Consumes the tokens up to the end of the current group, and returns the text for its first alternative. */
  function group(): string {
    let text = '';
    let firstAlternative: string | undefined;
    for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
      if (token === '|') firstAlternative ??= text;
      text = (text + term(token)).slice(0, MAX_CHARS);
    }
    return firstAlternative ?? text;
  }

  return group();
}
