import { stripVTControlCharacters } from 'node:util';
import { clip } from '../core/base/text.ts';

const EXCERPT_CHARS = 6000;
const ERROR_CHARS = 3000;
const LINE_CHARS = 1000;
const LINES_AFTER_ERROR = 8;
const ERROR = /\b(\w*error|fail(s|ed|ure|ing)?|not ok|panic(ked)?|exception|traceback|fatal)\b|[✗✖×]/i;
const PASSED = /^\s*(ok\b|pass(ed)?\b|[✓✔√]|# Subtest)|\b(PASSED|ok)\s*(\[.*\])?$/i;

/** The lines in which pytest and `go test` name a test that did not fail. Checks ask for these in order to count them. */
const TEST_NAME = /^(=== (RUN|PAUSE|CONT|NAME) |\s*--- (PASS|SKIP): |(PASSED|XFAIL|XPASS) \S+::|SKIPPED \[\d+\] )/;

/** What came before this line was no error, but the title of a test that mentions one. */
const TAP_PASS = /^\s*ok \d+/;

/** A verbose `go test` prints a test's messages before this line. */
const GO_FAILURE = /^--- FAIL: /;
const LINES_BEFORE_GO_FAILURE = 12;

/** Keeps the useful part of a command's output in bounded memory: the first lines that report errors, and the end. */
export class Excerpt {
  /** The error lines and the lines that follow them, by line number. */
  readonly #errorLines = new Map<number, string>();
  readonly #tail: [number, string][] = [];
  #errorChars = 0;
  #tailChars = 0;
  #keepUntilLine = 0;
  #lineCount = 0;
  #partial = '';

  add(text: string): void {
    const lines = (this.#partial + text).split('\n');
    const partial = lines.pop() ?? '';
    // A very long line is shortened as it arrives, keeping its start and its end.
    this.#partial = partial.length > 4 * LINE_CHARS ? shorten(partial) : partial;
    for (const line of lines) this.#addLine(line);
  }

  end(): string {
    if (this.#partial) this.add('\n');
    const kept = new Map(this.#errorLines);
    let room = EXCERPT_CHARS - this.#errorChars - 400;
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

  #addLine(raw: string): void {
    const line = stripVTControlCharacters(raw.length > LINE_CHARS ? shorten(raw) : raw).replace(/\r$/, '');
    if (TEST_NAME.test(line)) return;
    const number = ++this.#lineCount;
    if (GO_FAILURE.test(line)) {
      for (const earlier of this.#tail.slice(-LINES_BEFORE_GO_FAILURE)) this.#keepErrorLine(...earlier);
    }
    if (ERROR.test(line) && !PASSED.test(line)) this.#keepUntilLine = number + LINES_AFTER_ERROR;
    if (TAP_PASS.test(line)) this.#keepUntilLine = 0;
    if (number <= this.#keepUntilLine) this.#keepErrorLine(number, line);
    this.#tail.push([number, line]);
    this.#tailChars += line.length + 1;
    while (this.#tailChars > EXCERPT_CHARS) this.#tailChars -= (this.#tail.shift()?.[1].length ?? 0) + 1;
  }

  #keepErrorLine(number: number, line: string): void {
    if (this.#errorLines.has(number) || this.#errorChars + line.length >= ERROR_CHARS) return;
    this.#errorLines.set(number, line);
    this.#errorChars += line.length + 1;
  }
}

const shorten = (line: string) => `${line.slice(0, LINE_CHARS / 2)}…${line.slice(-LINE_CHARS / 2)}`;
