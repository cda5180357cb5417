import { randomBytes } from 'node:crypto';
import { oneLine } from '../core/base/text.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

const REPLY_CHARACTERS_KEPT = 4000;

/** Turns what an agent says and does into transcript pieces, and remembers the end of this turn's reply. */
export class TranscriptWriter {
  readonly #emit: (piece: TranscriptPiece) => void;
  readonly #prefix = randomBytes(5).toString('hex');
  #count = 0;
  #current?: { item: string; source: string };
  #plan?: string;
  #reply = '';

  constructor(emit: (piece: TranscriptPiece) => void) {
    this.#emit = emit;
  }

  /** The end of this turn's reply. */
  get replyEnd(): string {
    return this.#reply
      .slice(-REPLY_CHARACTERS_KEPT)
      .replace(/^\p{Cs}/u, '')
      .trim();
  }

  /** Ends the current item of text, and returns an unused item id. */
  newItem(): string {
    this.#current = undefined;
    return `${this.#prefix}-${++this.#count}`;
  }

  /** Begins a turn. */
  prompt(text: string): void {
    this.#reply = '';
    this.#plan = undefined;
    this.#emit({ item: this.newItem(), kind: 'prompt', text });
  }

  /** Text is appended to the same item until a prompt, a new tool call or text of another kind comes between. */
  text(kind: 'reply' | 'thought', text: string): void {
    if (text === '') return;
    const startsItem = this.#current?.source !== kind;
    const current = this.#current && !startsItem ? this.#current : { item: this.newItem(), source: kind };
    this.#current = current;
    if (kind === 'reply') this.#reply += startsItem ? `\n\n${text}` : text;
    if (this.#reply.length > 2 * REPLY_CHARACTERS_KEPT) this.#reply = this.#reply.slice(-REPLY_CHARACTERS_KEPT);
    this.#emit({ item: current.item, kind, text });
  }

  /** Records the agent's own to-do list, as a tool call of the kind `plan` whose text is a Markdown checklist. */
  plan(entries: { content: string; status: string }[]): void {
    const rows = entries
      .slice(0, 100)
      .map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${oneLine(content, 300)}`);
    this.#plan ??= this.newItem();
    this.tool(this.#plan, rows.join('\n'), { kind: 'plan', status: 'completed' });
  }

  tool(item: string, text: string, tool: { kind: string; status: string }, refusedWrite = false): void {
    this.#emit({ item, kind: 'tool', text, tool, ...(refusedWrite && { refusedWrite }) });
  }
}
