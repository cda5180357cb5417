import { MASK } from './names.ts';
import { LONGEST_LEAD, LONGEST_SECRET, SHAPES } from './shapes.ts';

const MATCHERS = SHAPES.map((shape) => ({
  shape,
  lead: shape.start ? new RegExp(`(?=${shape.start})(?<=${shape.lead})`, 'g') : new RegExp(`(?<=${shape.lead})`, 'gi'),
  hint: new RegExp(shape.hint ?? '', 'i'),
  extent: new RegExp(shape.extent, 'y'),
}));

const ANY_HINT = new RegExp([...new Set(SHAPES.flatMap(({ hint }) => hint ?? []))].join('|'), 'i');

const REST_OF_WORD = /[^\s"'`]*/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Masks what looks like a secret. A secret's lead passes at once; only a possible value is held back. */
export class ShapeFilter {
  /** The end of what has been dealt with, for leads to look back at. */
  #before = '';
  #held = '';
  /** The last secret was too long to hold, and has not ended yet. */
  #overflowing = false;

  readonly #matchers: typeof MATCHERS;

  constructor(guessing = true) {
    this.#matchers = guessing ? MATCHERS : MATCHERS.filter(({ shape }) => !shape.guess);
  }

  push(chunk: string, last: boolean): string {
    const text = this.#before + this.#held + chunk;
    let at = this.#before.length;
    let copied = at;
    let output = '';
    const hinted = ANY_HINT.test(text);
    const leads = this.#matchers.map(({ shape, hint, lead }) =>
      !shape.hint || (hinted && hint.test(text)) ? matchAt(lead, text, at) : null,
    );

    scan: while (at < text.length) {
      if (this.#overflowing) {
        at += matchAt(REST_OF_WORD, text, at)?.[0].length ?? 0;
        copied = at;
        this.#overflowing = at === text.length;
      }
      for (const [index, { lead }] of this.#matchers.entries()) {
        if ((leads[index]?.index ?? at) < at) leads[index] = matchAt(lead, text, at);
      }
      at = Math.min(...leads.map((lead) => lead?.index ?? text.length));
      if (at === text.length) break;

      for (const [index, { shape, extent }] of this.#matchers.entries()) {
        const lead = leads[index];
        if (lead?.index !== at || shape.follows?.(lead.slice(1)) === false) continue;
        const value = matchAt(extent, text, at)?.[0] ?? '';
        if (at + value.length === text.length && !last) break scan;
        const part = shape.find(value, text.charAt(at + value.length), lead.slice(1));
        if (!part) continue;
        output += text.slice(copied, at + part[0]) + MASK;
        at += part[1];
        copied = at;
        this.#overflowing = value.length >= LONGEST_SECRET;
        continue scan;
      }
      at++;
    }
    this.#before = text.slice(Math.max(0, at - LONGEST_LEAD), at);
    this.#held = text.slice(at);
    return output + text.slice(copied, at);
  }
}
