const MAX_WORDS = 60;
const MAX_TERMS = 300;

const STOP_WORDS = new Set(
  `a about all also an and any are as at be been but by can do does for from has have how i if in into is it its job make me
  my new no not of on one or our should so some than that the their them then there these they this to up us use was we
  what when where which who will with would you your`.split(/\s+/),
);

/** Chinese and Japanese are written without spaces between words. */
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]`;
const UNSPACED_CHARACTER = new RegExp(UNSPACED, 'gu');
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const WORD = new RegExp(`(?:(?=${UNSPACED})${LETTER})+|(?:(?!${UNSPACED})${LETTER})+`, 'gu');
/** A run of Katakana or of Chinese characters. Hiragana and these few Chinese characters are mostly grammar. */
const CONTENT = /\p{sc=Katakana}[\p{sc=Katakana}ー]+|(?:(?![的了是在和与與把请請])\p{sc=Han})+/gu;

/**
 * The text as the search index takes it. Each Chinese or Japanese character is a token of its own, so a word is found
 * anywhere in a sentence as a phrase of them. SQL calls this as `indexed_text`; a change to it needs a migration.
 */
export const indexedText = (text: string): string => text.replace(UNSPACED_CHARACTER, ' $& ');

export const isUnspaced = (word: string): boolean => indexedText(word) !== word;

/** The distinct words of a text, in lower case. A run of Chinese or Japanese counts as one. */
export const wordsIn = (text: string): string[] => [...new Set(text.toLowerCase().match(WORD))];

/** What may be words in a run of Chinese or Japanese: its runs of Katakana, and each pair of Chinese characters. */
function likelyWordsIn(run: string): string[] {
  return (run.match(CONTENT) ?? []).flatMap((part) => {
    const characters = [...part];
    if (characters.length === 1 || /\p{sc=Katakana}/u.test(part)) return part;
    return characters.slice(1).map((character, i) => `${characters[i]}${character}`);
  });
}

const quoted = (word: string) => `"${indexedText(word)}"`;

/**
 * An FTS5 query that matches all words of the text, the last one as a prefix. Every word is quoted, so no text is read
 * as query syntax. Returns undefined if the text has no words.
 */
export function matchAllWords(text: string): string | undefined {
  const words = wordsIn(text).slice(0, MAX_WORDS);
  return words.length > 0 ? `${words.map(quoted).join(' ')}*` : undefined;
}

/**
 * An FTS5 query that matches any word of the text other than stop words. Returns undefined if there is no such word.
 */
export function matchAnyWord(text: string): string | undefined {
  const terms = wordsIn(text)
    .filter((word) => !STOP_WORDS.has(word))
    .slice(0, MAX_WORDS)
    .flatMap((word) => (isUnspaced(word) ? likelyWordsIn(word) : word));
  return [...new Set(terms)].slice(0, MAX_TERMS).map(quoted).join(' OR ') || undefined;
}
