import { MASK } from './names.ts';

/** The position of a value's next occurrence in the text, or -1 if there is none. */
interface Occurrence {
  value: string;
  at: number;
}

/** The earliest occurrence that starts from `from` on and before `before`. Updates those that lie before `from`. */
function firstOccurrence(text: string, occurrences: Occurrence[], from: number, before: number) {
  let first: Occurrence | undefined;
  for (const next of occurrences) {
    if (next.at >= 0 && next.at < from) next.at = text.indexOf(next.value, from);
    if (next.at >= 0 && next.at < (first?.at ?? before)) first = next;
  }
  return first;
}

/** Masks known values in a stream of text. It holds back only an ending that could be the start of a value. */
export class LiteralFilter {
  /** Sorted longest first, so that a value which begins with another value is masked whole. */
  readonly #values: string[];
  #held = '';

  constructor(values: readonly string[]) {
    this.#values = values.filter((value) => !MASK.includes(value)).sort((a, b) => b.length - a.length);
  }

  /** Returns the masked text that can be passed on now. With `last`, nothing is held back. */
  push(chunk: string, last: boolean): string {
    if (this.#values.length === 0) return chunk;
    const text = this.#held + chunk;
    const occurrences = this.#values.map((value) => ({ value, at: text.indexOf(value) }));
    let output = '';
    let at = 0;
    let holdFrom = -1;
    for (;;) {
      if (holdFrom < at) holdFrom = last ? text.length : this.#startOfPartialValue(text, at);
      const first = firstOccurrence(text, occurrences, at, holdFrom);
      if (!first) break;
      output += text.slice(at, first.at) + MASK;
      at = first.at + first.value.length;
    }
    this.#held = text.slice(holdFrom);
    return output + text.slice(at, holdFrom);
  }

  /** The first position from which the rest of the text is an unfinished value, or else the length of the text. */
  #startOfPartialValue(text: string, from: number): number {
    let earliest = text.length;
    for (const value of this.#values) {
      let at = text.indexOf(value.charAt(0), Math.max(from, text.length - value.length + 1));
      while (at >= 0 && at < earliest && !value.startsWith(text.slice(at))) at = text.indexOf(value.charAt(0), at + 1);
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }
}
