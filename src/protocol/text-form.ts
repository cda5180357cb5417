import { type Parse, StreamReader } from './stream-reader.ts';
import { MAX_COMMAND_LENGTH, OPEN, readCommand, type TextCommand } from './text-command.ts';

export type { TextCommand } from './text-command.ts';

/** The characters that may start code, a string, an escape or a command. */
const SPECIAL = ['`', '~', '"', '\\', OPEN];

/** Longer runs of backticks count as this long, which limits how often one line is searched. */
const MAX_BACKTICKS = 12;
/**
 * The characters that may come before a code fence on its line: indentation, quotation marks (`>`) and list markers.
 */
const MARGIN = /[ \t>*+\-\d.)]/;

/**
 * Finds the commands of the form `⟦⟦ NAME {json} ⟧⟧` in an agent's reply as it streams in, wherever the chunks are cut.
 * Commands in code fences, inline code and quoted strings are ignored. Inline code and strings must close on their own
 * line, so a stray backtick or quote does not hide later commands.
 */
export class TextCommands {
  readonly #reader = new StreamReader();
  readonly #found: TextCommand[] = [];
  readonly #parser = this.#parseReply();
  /**
   * For each kind of opening mark, the position up to which we have searched for a closing mark without finding one.
   */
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

  *#parseReply(): Parse<void> {
    const reader = this.#reader;
    /** The width of the line so far, or undefined once it has a character that is not `MARGIN`. */
    let margin: number | undefined = 0;
    let previous = '';
    for (let at = 0; ; ) {
      reader.release(at);
      const character = yield* reader.at(at);
      if (character === '') return;
      at = SPECIAL.includes(character) ? yield* this.#readSpecial(at, character, previous, margin) : at + 1;
      if (character === '\n') margin = 0;
      else margin = margin !== undefined && MARGIN.test(character) ? margin + 1 : undefined;
      previous = character;
    }
  }

  /** Reads the code, string, escape or command that starts here, if one does, and returns the position after it. */
  *#readSpecial(at: number, character: string, previous: string, margin: number | undefined): Parse<number> {
    const reader = this.#reader;
    if (character === '`') return yield* this.#skipBackticks(at, margin);
    if (character === '~') return yield* this.#skipTildes(at, margin);
    if (character === '"' && !/\w/.test(previous)) return yield* this.#skipQuoted(at);
    if (character === '\\' && /[`"\\]/.test(yield* reader.at(at + 1))) return at + 2;
    const opensCommand = character === OPEN && (yield* reader.doubled(at, OPEN)) && (yield* reader.at(at + 2)) !== OPEN;
    if (!opensCommand) return at + 1;
    const { command, next } = yield* readCommand(reader, at + 2);
    this.#found.push(command);
    return next;
  }

  /**
   * Where to continue after a quote or backtick that is never closed. A command directly after it still counts as
   * quoted.
   */
  *#afterUnclosedMark(after: number): Parse<number> {
    return (yield* this.#reader.doubled(after, OPEN)) ? after + 2 : after;
  }

  *#skipQuoted(quote: number): Parse<number> {
    let at = quote + 1;
    for (let last = ''; quote >= (this.#searched.get('"') ?? 0); at++) {
      const character = yield* this.#reader.at(at);
      // A quote after a brace opens the first field of a command, so it does not close this string.
      if (character === '"' && last !== '{') return at + 1;
      if (/^["\n]?$/.test(character) || at - quote > MAX_COMMAND_LENGTH) this.#searched.set('"', at);
      else if (character === '\\' && (yield* this.#reader.at(at + 1)) !== '\n') at++;
      if (character !== ' ') last = character;
    }
    return yield* this.#afterUnclosedMark(quote + 1);
  }

  *#skipTildes(start: number, margin: number | undefined): Parse<number> {
    const after = yield* this.#reader.skip(start, /~/, MAX_COMMAND_LENGTH);
    const length = after - start;
    return length >= 3 && margin !== undefined ? yield* this.#skipFence(after, /~/, length, margin) : after;
  }

  /** Skips inline code or a fenced block that starts with the backticks here. */
  *#skipBackticks(start: number, margin: number | undefined): Parse<number> {
    const reader = this.#reader;
    const after = yield* reader.skip(start, /`/, MAX_COMMAND_LENGTH);
    const length = after - start;
    const run = '`'.repeat(Math.min(length, MAX_BACKTICKS));
    for (let at = after; start >= (this.#searched.get(run) ?? 0); ) {
      const from = yield* reader.skip(at, /[^`\n]/, after + MAX_COMMAND_LENGTH - at);
      at = yield* reader.skip(from, /`/, MAX_COMMAND_LENGTH);
      if (Math.min(at - from, MAX_BACKTICKS) === run.length) return at;
      if (at === from || at - after >= MAX_COMMAND_LENGTH) this.#searched.set(run, at);
    }
    if (length < 3) return yield* this.#afterUnclosedMark(after);
    // Models also open a fence at the end of a sentence.
    const endsLine = /[\r\n]/.test(yield* reader.at(yield* reader.skip(after, /\w/, 20)));
    return margin !== undefined || endsLine ? yield* this.#skipFence(after, /`/, length, margin ?? 0) : after;
  }

  /** Passes over a fenced block, to the end of its closing line or of the reply. */
  *#skipFence(from: number, mark: RegExp, length: number, margin: number): Parse<number> {
    const reader = this.#reader;
    for (let at = from; ; ) {
      reader.release(at);
      const character = yield* reader.at(at++);
      if (character === '') return at;
      if (character !== '\n') continue;
      const start = yield* reader.skip(at, /[ \t>]/, margin + 3);
      const end = yield* reader.skip(start, mark, MAX_COMMAND_LENGTH);
      at = yield* reader.skip(end, /[ \t\r]/, 1000);
      if (end - start >= length && /^\n?$/.test(yield* reader.at(at))) return at;
    }
  }
}
