import type { Tone } from './state.ts';

export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
  dim?: boolean;
  /** A key that opens something, or closes it again. The text is then `key: label`. */
  press?: { key: string; opens: string };
}
export type Line = Span[];

type Part = Span | Line | string | false | undefined;

const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{20000}-\u{3fffd}]|\ufe0f/u;
const cellsOf = (char: string) => (char === '\ufe0f' ? 1 : /\p{M}/u.test(char) ? 0 : WIDE.test(char) ? 2 : 1);

export const textOf = (spans: Line): string => spans.map(({ text }) => text).join('');
export const widthOf = (spans: Line): number => [...textOf(spans)].reduce((sum, char) => sum + cellsOf(char), 0);

export const toned = (tone: Tone | undefined, text: string): Span => ({ text, tone });
export const muted = (text: string): Span => toned('muted', text);
export const button = (key: string, label: string, opens: string): Span => ({
  text: `${key}: ${label}`,
  press: { key, opens },
});

export const line = (...parts: Part[]): Line =>
  parts.flatMap((part) => (!part ? [] : typeof part === 'string' ? { text: part } : part));

/** The parts that are there, with dots between them. */
export const series = (...parts: Part[]): Line =>
  parts
    .map((part) => line(part))
    .filter((spans) => textOf(spans) !== '')
    .flatMap((spans, index) => line(index > 0 && muted(' · '), spans));

/** Cuts a line to `width` cells. A button is whole or not there. */
export function cut(spans: Line, width: number): Line {
  if (widthOf(spans) <= width) return spans;
  const kept: Line = [];
  let room = width - 1;
  for (const span of spans) {
    let text = '';
    for (const char of span.text) {
      room -= cellsOf(char);
      if (room >= 0) text += char;
    }
    if (text && (room >= 0 || !span.press)) kept.push({ ...span, text });
    if (room < 0) break;
  }
  return line(kept, width > 0 && muted('…'));
}

/** Exactly `width` cells: `left`, filling, and `right`, which may take two thirds if both are too long. */
export function spread(left: Line, right: Line, width: number, fill = ' '): Line {
  const end = cut(right, Math.max(Math.floor((width * 2) / 3), width - widthOf(left) - 1));
  const start = cut(left, width - widthOf(end) - Math.min(1, end.length));
  return line(start, muted(fill.repeat(Math.max(0, width - widthOf(start) - widthOf(end)))), end);
}

/** Joins neighbours that look alike, so that a row of cells is a few elements and not a hundred. */
export function merged(spans: Line): Line {
  const joined: Line = [];
  for (const span of spans) {
    const last = joined.at(-1);
    const alike = last?.tone === span.tone && last?.bold === span.bold && last?.dim === span.dim;
    if (last && alike && !last.press && !span.press) last.text += span.text;
    else if (span.text) joined.push({ ...span });
  }
  return joined;
}
