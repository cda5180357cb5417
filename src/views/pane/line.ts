import { eastAsianWidth } from 'get-east-asian-width';
import type { Tone } from './state.ts';

/** A piece of text in one style. */
export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
  dim?: boolean;
  /** Makes the span a button, with the text `key: label`. Pressing the key opens `opens`, or closes it again. */
  press?: { key: string; opens: string };
}
export type Line = Span[];
type Part = Span | Line | string | false | undefined;

/** This invisible character turns the narrow symbol before it into an emoji, which is one cell wider. */
const EMOJI_SELECTOR = '\ufe0f';

/** Measures by code point, because splitting every line into graphemes makes drawing a frame several times slower. */
function charWidth(char: string): number {
  if (char === EMOJI_SELECTOR) return 1;
  return /\p{Mark}/u.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) ?? 0);
}

const textWidth = (text: string): number => [...text].reduce((sum, char) => sum + charWidth(char), 0);

export const textOf = (spans: Line): string => spans.map(({ text }) => text).join('');
/** The number of terminal cells that the line takes. */
export const widthOf = (spans: Line): number => textWidth(textOf(spans));

export const toned = (tone: Tone | undefined, text: string): Span => ({ text, tone });
export const muted = (text: string): Span => toned('muted', text);
export const button = (key: string, label: string, opens: string): Span => ({
  text: `${key}: ${label}`,
  press: { key, opens },
});

/** Makes one line of the parts, leaving out those that are false, undefined or an empty string. */
export const line = (...parts: Part[]): Line =>
  parts.flatMap((part) => {
    if (!part) return [];
    return typeof part === 'string' ? { text: part } : part;
  });

/** Joins the parts that have any text, with a dot between each two. */
export const joinWithDots = (...parts: Part[]): Line =>
  parts
    .map((part) => line(part))
    .filter((spans) => textOf(spans) !== '')
    .flatMap((spans, index) => line(index > 0 && muted(' · '), spans));

/** The longest start of the text that fits in `width` cells. */
function prefixThatFits(text: string, width: number): string {
  let prefix = '';
  let used = 0;
  for (const char of text) {
    used += charWidth(char);
    if (used > width) break;
    prefix += char;
  }
  return prefix;
}

/** Shortens a line that is wider than `width` cells, and ends it with an ellipsis. A button is dropped, never cut. */
export function truncate(spans: Line, width: number): Line {
  if (widthOf(spans) <= width) return spans;
  const kept: Line = [];
  let cellsLeft = width - 1;
  for (const span of spans) {
    const text = prefixThatFits(span.text, cellsLeft);
    const isWhole = text === span.text;
    if (text && (isWhole || !span.press)) kept.push({ ...span, text });
    if (!isWhole) break;
    cellsLeft -= textWidth(text);
  }
  return line(kept, width > 0 && muted('…'));
}

/**
 * Makes a line of exactly `width` cells, with `left` at its start, `right` at its end and `fill` between them.
 * If they don't both fit, `right` may take up to two thirds of the width.
 */
export function justify(left: Line, right: Line, width: number, fill = ' '): Line {
  const end = truncate(right, Math.max(Math.floor((width * 2) / 3), width - widthOf(left) - 1));
  const start = truncate(left, width - widthOf(end) - Math.min(1, end.length));
  return line(start, muted(fill.repeat(Math.max(0, width - widthOf(start) - widthOf(end)))), end);
}

/** Joins neighbouring spans of the same style, so that a row of single cells is rendered as a few elements. */
export function mergeSpans(spans: Line): Line {
  const joined: Line = [];
  for (const span of spans) {
    const last = joined.at(-1);
    const sameStyle = last?.tone === span.tone && last?.bold === span.bold && last?.dim === span.dim;
    if (last && sameStyle && !last.press && !span.press) last.text += span.text;
    else if (span.text) joined.push({ ...span });
  }
  return joined;
}
