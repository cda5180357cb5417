import { MASK } from './names.ts';

/** Masks given values wherever they stand, holding back only what could be the beginning of one. */
export class LiteralFilter {
  /** Longest first, so that a value which begins with another is masked whole. */
  readonly #values: string[];
  #held = '';

  constructor(values: readonly string[]) {
    this.#values = values.filter((value) => !MASK.includes(value)).sort((a, b) => b.length - a.length);
  }

  push(chunk: string, last: boolean): string {
    if (this.#values.length === 0) return chunk;
    const text = this.#held + chunk;
    const next = this.#values.map((value) => ({ value, at: text.indexOf(value) }));
    let output = '';
    let at = 0;
    let undecided = -1;
    for (;;) {
      if (undecided < at) undecided = last ? text.length : this.#undecided(text, at);
      let first: (typeof next)[number] | undefined;
      for (const found of next) {
        if (found.at >= 0 && found.at < at) found.at = text.indexOf(found.value, at);
        if (found.at >= 0 && found.at < (first?.at ?? undecided)) first = found;
      }
      if (!first) break;
      output += text.slice(at, first.at) + MASK;
      at = first.at + first.value.length;
    }
    this.#held = text.slice(undecided);
    return output + text.slice(at, undecided);
  }

  /** The first place from which the rest of the text is an unfinished value. */
  #undecided(text: string, from: number): number {
    let earliest = text.length;
    for (const value of this.#values) {
      let at = text.indexOf(value.charAt(0), Math.max(from, text.length - value.length + 1));
      while (at >= 0 && at < earliest && !value.startsWith(text.slice(at))) at = text.indexOf(value.charAt(0), at + 1);
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }
}
