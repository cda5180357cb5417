const MAX_WORDS = 60;

const STOP_WORDS = new Set(
  `a about all also an and any are as at be been but by can do does for from has have how i if in into is it its job make me
  my new no not of on one or our should so some than that the their them then there these they this to up us use was we
  what when where which who will with would you your`.split(/\s+/),
);

export const wordsIn = (text: string): string[] => [...new Set(text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu))];

/**
 * An FTS5 query that matches all words of the text, the last one as a prefix. Every word is quoted, so no text is read
 * as query syntax. Returns undefined if the text has no words.
 */
export function matchAllWords(text: string): string | undefined {
  const words = wordsIn(text);
  if (words.length === 0) return undefined;
  return `${quoted(words).join(' ')}*`;
}

/**
 * An FTS5 query that matches any word of the text other than stop words. Returns undefined if there is no such word.
 */
export function matchAnyWord(text: string): string | undefined {
  const words = wordsIn(text).filter((word) => !STOP_WORDS.has(word));
  if (words.length === 0) return undefined;
  return quoted(words).join(' OR ');
}

const quoted = (words: string[]) => words.slice(0, MAX_WORDS).map((word) => `"${word}"`);
