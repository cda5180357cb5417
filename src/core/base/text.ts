export const clip = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export const oneLine = (text: string, most: number): string => clip(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), most);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${(count / 1000 ** power).toFixed(power < 2 ? 0 : 1)} ${['bytes', 'kB', 'MB', 'GB'][power]}`;
}

export function listed(items: readonly string[], most = 8): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

type Part = string | false | null | undefined;
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');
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

export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (n: number) => String(Math.floor(n) % 60).padStart(2, '0');
  return seconds < 3600
    ? `${Math.floor(seconds / 60)}:${two(seconds)}`
    : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

export const dotted = (...parts: Part[]): string => parts.filter(Boolean).join(' · ');

let compact: Intl.NumberFormat | undefined;

/** The formatter is made at first use, since that takes as long as starting Node. */
export function short(count: number): string {
  compact ??= new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
  return compact.format(count);
}
