const MOST_CHARS = 10_000;
const PRINTABLE = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));
const CANDIDATES = [...'s0S', ...PRINTABLE.slice(1), ' '];

/** The opening of a group, a quantifier, or what stands for one character. */
const TOKEN = /\((?:\?(?:<?[=!]|:|<\w+>))?|(?:[*+?]|\{\d+,?\d*\})\??|\[(?:\\.|[^\]\\])*\]|\\[pP]\{[^}]*\}|\\.|./gsu;

function characterFor(token: string): string {
  if (/^(?:[$^]|\\[bB])$/.test(token)) return '';
  if (!/^[[\\.]/.test(token)) return token;
  const matcher = new RegExp(token, /\\[pP]/.test(token) ? 'u' : '');
  return [...CANDIDATES, ...token].find((each) => matcher.test(each)) ?? '';
}

/**
 * A short text for a regular expression, by its first alternatives. Its first open-ended repeat is taken `more` times
 * more. Lookarounds and back-references are not followed, so the text may miss them.
 */
export function textFor(pattern: string, more = 0): string {
  const tokens = (pattern.match(TOKEN) ?? []).reverse();
  let spare = more;

  function timesFor(quantifier: string, width: number): number {
    const [, least = quantifier[0] === '+' ? 1 : 0, comma, most] = /\{(\d+)(,?)(\d*)/.exec(quantifier) ?? [];
    const limit = quantifier[0] === '?' ? 1 : Number(most || (comma === '' ? least : MOST_CHARS));
    const extra = Math.max(0, Math.min(limit - Number(least), Math.ceil(spare / width)));
    spare -= extra * width;
    return Math.min(Number(least) + extra, MOST_CHARS / width);
  }

  function group(): string {
    let [text, first]: [string, string?] = [''];
    for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
      if (token === '|') first ??= text;
      const inner = token.startsWith('(') ? group() : characterFor(token);
      const part = /^\(\?<?[=!]/.test(token) ? '' : inner;
      const repeats = /^(?:[*+?]|\{\d)/.test(tokens.at(-1) ?? '');
      text = (text + part.repeat(repeats ? timesFor(tokens.pop() ?? '', part.length || 1) : 1)).slice(0, MOST_CHARS);
    }
    return first ?? text;
  }

  return group();
}
