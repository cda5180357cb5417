const MOST_WORDS = 60;

const COMMON = new Set(
  `a about all also an and any are as at be been but by can do does for from has have how i if in into is it its job make me
  my new no not of on one or our should so some than that the their them then there these they this to up us use was we
  what when where which who will with would you your`.split(/\s+/),
);

export const wordsIn = (text: string): string[] => [...new Set(text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu))];

/** Any text as an FTS5 query for all of its words, the last as a prefix. Only quoted words go in, so no text is syntax. */
export function allOf(text: string): string | undefined {
  const words = wordsIn(text).slice(0, MOST_WORDS);
  return words.length > 0 ? `${words.map((word) => `"${word}"`).join(' ')}*` : undefined;
}

/** Likewise, for any of its telling words. */
export function anyOf(text: string): string | undefined {
  const words = wordsIn(text).filter((word) => !COMMON.has(word));
  return words.length > 0
    ? words
        .slice(0, MOST_WORDS)
        .map((word) => `"${word}"`)
        .join(' OR ')
    : undefined;
}
