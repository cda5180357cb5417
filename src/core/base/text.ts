/** Shortens text to `max` characters, ending with an ellipsis if it was cut. */
export function clip(text: string, max: number): string {
  // The cut may fall inside a character that takes two code units, such as an emoji.
  return text.length > max ? `${text.slice(0, max - 1).replace(/\p{Cs}$/u, '')}…` : text;
}

/** Collapses white space and control characters into single spaces, then clips. */
export const oneLine = (text: string, max: number): string => clip(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), max);

/** True if the text has nothing but spaces and invisible characters. */
export const isBlank = (text: string): boolean => !/[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Formats a size, as in "1.5 MB". */
export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  if (power === 0) return plural(Math.round(count), 'byte');
  return `${(count / 1000 ** power).toFixed(power < 2 ? 0 : 1)} ${['kB', 'MB', 'GB'][power - 1]}`;
}

/** Joins up to `max` items with commas, and says how many more there are. */
export function listed(items: readonly string[], max = 8): string {
  const shown = items.slice(0, max).join(', ');
  return items.length > max ? `${shown} and ${items.length - max} more` : shown;
}

type Part = string | false | null | undefined;
/** Joins the parts that are not empty with blank lines. */
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');
/** Joins the parts that are not empty with line breaks. */
export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');

/**
 * Wraps someone's words with their source, unchanged. The tag is one that the words don't contain, so they can
 * neither close it early nor pass for a second quotation.
 */
export function quote(source: string, words: string): string {
  const taken = new Set(Array.from(words.matchAll(/<\/?\s*(quote(?:-\d+)?)/gi), (match) => match[1]?.toLowerCase()));
  let tag = 'quote';
  for (let n = 1; taken.has(tag); n++) tag = `quote-${n}`;
  return `<${tag} from=${JSON.stringify(source)}>\n${words}\n</${tag}>`;
}

/** Formats a duration as `m:ss` or `h:mm:ss`. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (n: number) => String(Math.floor(n) % 60).padStart(2, '0');
  return seconds < 3600
    ? `${Math.floor(seconds / 60)}:${two(seconds)}`
    : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

/** Joins the parts that are not empty with middle dots. */
export const dotted = (...parts: Part[]): string => parts.filter(Boolean).join(' · ');

let compact: Intl.NumberFormat | undefined;

/** Formats a number compactly, as in "1.2K". The formatter is slow to create, so that waits until first use. */
export function short(count: number): string {
  compact ??= new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
  return compact.format(count);
}
