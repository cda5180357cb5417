import { stripVTControlCharacters } from 'node:util';
import { clip } from '../core/base/text.ts';

const EXCERPT_CHARS = 6000;
const TROUBLE_CHARS = 3000;
const LINE_CHARS = 1000;
const LINES_AFTER_TROUBLE = 8;
const TROUBLE = /\b(\w*error|fail(s|ed|ure|ing)?|not ok|panic(ked)?|exception|traceback|fatal)\b|[✗✖×]/i;
const PASSED = /^\s*(ok\b|pass(ed)?\b|[✓✔√]|# Subtest)|\b(PASSED|ok)\s*(\[.*\])?$/i;

/** Keeps the useful part of a command's output in bounded memory: the first signs of trouble, and the end. */
export class Excerpt {
  /** By line number. */
  readonly #trouble = new Map<number, string>();
  readonly #tail: [number, string][] = [];
  #troubleChars = 0;
  #tailChars = 0;
  #wantedUntil = 0;
  #lines = 0;
  #partial = '';

  add(text: string): void {
    const lines = (this.#partial + text).split('\n');
    const partial = lines.pop() ?? '';
    // Of one very long line, both ends are kept.
    this.#partial = partial.length > 4 * LINE_CHARS ? ends(partial) : partial;
    for (const line of lines) this.#line(line);
  }

  end(): string {
    if (this.#partial) this.add('\n');
    const kept = new Map(this.#trouble);
    let room = EXCERPT_CHARS - this.#troubleChars - 400;
    for (const [number, line] of this.#tail.toReversed()) {
      if (!kept.has(number)) room -= line.length + 1;
      if (room < 0) break;
      kept.set(number, line);
    }
    const shown = [...kept]
      .sort(([a], [b]) => a - b)
      .map(([n, line]) => (n > 1 && !kept.has(n - 1) ? `…\n${line}` : line));
    return clip(shown.join('\n').trim(), EXCERPT_CHARS);
  }

  #line(raw: string): void {
    const number = ++this.#lines;
    const line = stripVTControlCharacters(raw.length > LINE_CHARS ? ends(raw) : raw).replace(/\r$/, '');
    if (this.#troubleChars + line.length < TROUBLE_CHARS) {
      if (TROUBLE.test(line) && !PASSED.test(line)) this.#wantedUntil = number + LINES_AFTER_TROUBLE;
      if (number <= this.#wantedUntil) {
        this.#trouble.set(number, line);
        this.#troubleChars += line.length + 1;
      }
    }
    this.#tail.push([number, line]);
    this.#tailChars += line.length + 1;
    while (this.#tailChars > EXCERPT_CHARS) this.#tailChars -= (this.#tail.shift()?.[1].length ?? 0) + 1;
  }
}

const ends = (line: string) => `${line.slice(0, LINE_CHARS / 2)}…${line.slice(-LINE_CHARS / 2)}`;
