import { type Parse, StreamReader } from './stream-reader.ts';
import { LONGEST, OPEN, readCommand, type TextCommand } from './text-command.ts';

export type { TextCommand } from './text-command.ts';

/** Longer runs of backticks count as this long, which bounds how often one line is searched. */
const LONGEST_RUN = 12;
/** What may stand before a fence on its line: indentation, and the marks of quotations and lists. */
const MARGIN = /[ \t>*+\-\d.)]/;

/**
 * Finds `⟦⟦ NAME {json} ⟧⟧` in one stretch of an agent's live reply, however it is chunked, but not in code fences,
 * inline code or quoted strings. Inline code and strings end with their line, so a stray backtick or quote hides nothing.
 */
export class TextCommands {
  readonly #reader = new StreamReader();
  readonly #found: TextCommand[] = [];
  readonly #parser = this.#reply();
  /** For each opening mark, how far we have already searched in vain for its partner. */
  readonly #searched = new Map<string, number>();

  push(chunk: string): TextCommand[] {
    this.#reader.append(chunk);
    this.#parser.next();
    return this.#found.splice(0);
  }

  end(): TextCommand[] {
    this.#reader.end();
    return this.push('');
  }

  *#reply(): Parse<void> {
    const reader = this.#reader;
    /** The width of the line so far, while it is all margin. */
    let margin: number | undefined = 0;
    let previous = '';
    for (let at = 0; ; ) {
      reader.release(at);
      const character = yield* reader.at(at);
      if (character === '') return;
      if (character === '`' || character === '~') at = yield* this.#code(at, character, margin);
      else if (character === '"' && !/\w/.test(previous)) at = yield* this.#quoted(at);
      else if (character === '\\' && /[`"\\]/.test(yield* reader.at(at + 1))) at += 2;
      else if (character === OPEN && (yield* reader.doubled(at, OPEN)) && (yield* reader.at(at + 2)) !== OPEN) {
        const { command, next } = yield* readCommand(reader, at + 2);
        this.#found.push(command);
        at = next;
      } else at++;
      if (character === '\n') margin = 0;
      else margin = margin !== undefined && MARGIN.test(character) ? margin + 1 : undefined;
      previous = character;
    }
  }

  /** After an opening mark with no partner. A command right behind it is still being quoted. */
  *#stray(after: number): Parse<number> {
    return (yield* this.#reader.doubled(after, OPEN)) ? after + 2 : after;
  }

  *#quoted(quote: number): Parse<number> {
    let at = quote + 1;
    for (let last = ''; quote >= (this.#searched.get('"') ?? 0); at++) {
      const character = yield* this.#reader.at(at);
      // A quote after a brace opens a command's first field; it closes nothing.
      if (character === '"' && last !== '{') return at + 1;
      if (/^["\n]?$/.test(character) || at - quote > LONGEST) this.#searched.set('"', at);
      else if (character === '\\' && (yield* this.#reader.at(at + 1)) !== '\n') at++;
      if (character !== ' ') last = character;
    }
    return yield* this.#stray(quote + 1);
  }

  *#code(start: number, mark: string, margin: number | undefined): Parse<number> {
    const reader = this.#reader;
    const kind = mark === '`' ? /`/ : /~/;
    const after = yield* reader.skip(start, kind, LONGEST);
    const length = after - start;
    if (mark === '~')
      return length >= 3 && margin !== undefined ? yield* this.#fence(after, kind, length, margin) : after;

    const run = mark.repeat(Math.min(length, LONGEST_RUN));
    for (let at = after; start >= (this.#searched.get(run) ?? 0); ) {
      const from = yield* reader.skip(at, /[^`\n]/, after + LONGEST - at);
      at = yield* reader.skip(from, kind, LONGEST);
      if (Math.min(at - from, LONGEST_RUN) === run.length) return at;
      if (at === from || at - after >= LONGEST) this.#searched.set(run, at);
    }
    if (length < 3) return yield* this.#stray(after);
    // Models also open a fence at the end of a sentence.
    const endsLine = /[\r\n]/.test(yield* reader.at(yield* reader.skip(after, /\w/, 20)));
    return margin !== undefined || endsLine ? yield* this.#fence(after, kind, length, margin ?? 0) : after;
  }

  /** Passes over a fenced block, to the end of its closing line or of the reply. */
  *#fence(from: number, kind: RegExp, length: number, margin: number): Parse<number> {
    const reader = this.#reader;
    for (let at = from; ; ) {
      reader.release(at);
      const character = yield* reader.at(at++);
      if (character === '') return at;
      if (character !== '\n') continue;
      const start = yield* reader.skip(at, /[ \t>]/, margin + 3);
      const end = yield* reader.skip(start, kind, LONGEST);
      at = yield* reader.skip(end, /[ \t\r]/, 1000);
      if (end - start >= length && /^\n?$/.test(yield* reader.at(at))) return at;
    }
  }
}
