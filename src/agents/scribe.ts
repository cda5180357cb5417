import { randomBytes } from 'node:crypto';
import { oneLine } from '../core/base/text.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

const WORDS_KEPT = 4000;

/** Turns what an agent says and does into transcript pieces, and remembers the end of this turn's reply. */
export class Scribe {
  readonly #emit: (piece: TranscriptPiece) => void;
  readonly #prefix = randomBytes(5).toString('hex');
  #count = 0;
  #open?: { item: string; source: string };
  #plan?: string;
  #words = '';

  constructor(emit: (piece: TranscriptPiece) => void) {
    this.#emit = emit;
  }

  get words(): string {
    return this.#words
      .slice(-WORDS_KEPT)
      .replace(/^\p{Cs}/u, '')
      .trim();
  }

  newItem(): string {
    this.#open = undefined;
    return `${this.#prefix}-${++this.#count}`;
  }

  /** Begins a turn. */
  prompt(text: string): void {
    this.#words = '';
    this.#plan = undefined;
    this.#emit({ item: this.newItem(), kind: 'prompt', text });
  }

  /** Text goes on in one item until a prompt, a new tool call or text of another kind comes between. */
  text(kind: 'reply' | 'thought', text: string): void {
    if (text === '') return;
    const fresh = this.#open?.source !== kind;
    const open = this.#open && !fresh ? this.#open : { item: this.newItem(), source: kind };
    this.#open = open;
    if (kind === 'reply') this.#words += fresh ? `\n\n${text}` : text;
    if (this.#words.length > 2 * WORDS_KEPT) this.#words = this.#words.slice(-WORDS_KEPT);
    this.#emit({ item: open.item, kind, text });
  }

  /** The agent's own to-do list, as a tool call of the kind `plan` that holds a Markdown checklist. */
  plan(entries: { content: string; status: string }[]): void {
    const rows = entries
      .slice(0, 100)
      .map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${oneLine(content, 300)}`);
    this.#plan ??= this.newItem();
    this.tool(this.#plan, rows.join('\n'), { kind: 'plan', status: 'completed' });
  }

  tool(item: string, text: string, tool: { kind: string; status: string }): void {
    this.#emit({ item, kind: 'tool', text, tool });
  }
}
