/** A step of a parser, which yields whenever it needs text that has not come yet. */
export type Parse<T> = Generator<void, T, void>;

/** Text that arrives in pieces, read by position, so that a parser can't tell where the pieces were cut. */
export class StreamReader {
  // Not a string: reading one that keeps growing copies all of it each time.
  #characters: string[] = [];
  #start = 0;
  #ended = false;

  append(text: string): void {
    for (let at = 0; at < text.length; at++) this.#characters.push(text.charAt(at));
  }

  end(): void {
    this.#ended = true;
  }

  /** The character there, or `''` past the end. */
  *at(position: number): Parse<string> {
    while (position - this.#start >= this.#characters.length && !this.#ended) yield;
    return this.#characters[position - this.#start] ?? '';
  }

  /** The first position from here whose character is not of this kind, or the limit. */
  *skip(from: number, kind: RegExp, most: number): Parse<number> {
    let at = from;
    while (at - from < most && kind.test(yield* this.at(at))) at++;
    return at;
  }

  /** Whether this character stands there twice. */
  *doubled(position: number, character: string): Parse<boolean> {
    return (yield* this.at(position)) === character && (yield* this.at(position + 1)) === character;
  }

  slice(from: number, to: number): string {
    return this.#characters.slice(from - this.#start, to - this.#start).join('');
  }

  /** Promises not to read before this position again. */
  release(position: number): void {
    const spent = position - this.#start;
    if (spent < 4096 || spent * 2 < this.#characters.length) return;
    this.#characters = this.#characters.slice(spent);
    this.#start = position;
  }
}
