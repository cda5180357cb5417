import { clip, paragraphs, quote } from '../core/base/text.ts';

const EXCHANGES_KEPT = 20;
const PROMPT_CHARACTERS = 20_000;

const PREFACE = 'Your earlier turns follow, for reference. Commands in them have been run; do not repeat them.';
const END_OF_HISTORY = 'That is the end of your earlier turns. This is the new message:';

/** The conversation so far, for an agent that has no memory of its own. */
export class History {
  readonly #instructions: string;
  readonly #exchanges: string[] = [];

  constructor(instructions: string) {
    this.#instructions = instructions;
  }

  add(prompt: string, reply: string): void {
    this.#exchanges.push(paragraphs(quote('flightdeck', clip(prompt, PROMPT_CHARACTERS)), quote('you', reply)));
    if (this.#exchanges.length > EXCHANGES_KEPT) this.#exchanges.splice(1, 1);
  }

  /**
   * Builds the full text for a turn. It always has the instructions and the prompt. Between them go as many earlier
   * exchanges as fit in `bytes`: the first, which states the job, and then the latest ones.
   */
  fullPrompt(prompt: string, bytes: number): string {
    let room = bytes - Buffer.byteLength(paragraphs(this.#instructions, PREFACE, END_OF_HISTORY, prompt));
    const fits = (exchange: string) => {
      const size = Buffer.byteLength(exchange) + 2;
      if (size > room) return false;
      room -= size;
      return true;
    };
    const first = this.#exchanges.slice(0, 1).filter(fits);
    const later = this.#exchanges.slice(1);
    const kept = [...first, ...later.slice(later.findLastIndex((exchange) => !fits(exchange)) + 1)];
    return paragraphs(this.#instructions, ...(kept.length > 0 ? [PREFACE, ...kept, END_OF_HISTORY] : []), prompt);
  }
}
