/** A step of a parser, which yields whenever it needs text that has not come yet. */
export type Parse<T> = Generator<void, T, void>;

/** Text that arrives in pieces, read by position, so that a parser can't tell where the pieces were cut. */
export class StreamReader {
  // This is an array, because indexing a string that keeps growing copies the whole string each time.
  #characters: string[] = [];
  #start = 0;
  #ended = false;

  append(text: string): void {
    for (let at = 0; at < text.length; at++) this.#characters.push(text.charAt(at));
  }

  end(): void {
    this.#ended = true;
  }

  /** The character at a position, or `''` past the end of the finished text. */
  *at(position: number): Parse<string> {
    while (position - this.#start >= this.#characters.length && !this.#ended) yield;
    return this.#characters[position - this.#start] ?? '';
  }

  /** Skips at most `limit` characters that match the pattern, and returns the position after them. */
  *skip(from: number, pattern: RegExp, limit: number): Parse<number> {
    let at = from;
    while (at - from < limit && pattern.test(yield* this.at(at))) at++;
    return at;
  }

  /** Whether the character occurs twice in a row at this position. */
  *doubled(position: number, character: string): Parse<boolean> {
    return (yield* this.at(position)) === character && (yield* this.at(position + 1)) === character;
  }

  slice(from: number, to: number): string {
    return this.#characters.slice(from - this.#start, to - this.#start).join('');
  }

  /** Lets the reader discard the text before this position. The caller must not read that text again. */
  release(position: number): void {
    const discardable = position - this.#start;
    if (discardable < 4096 || discardable * 2 < this.#characters.length) return;
    this.#characters = this.#characters.slice(discardable);
    this.#start = position;
  }
}
