import { REPLY_CHARS } from '../core/base/outcomes.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';

/** The last thing that an agent said in its turn. What came before a tool call only announced that call. */
export class LastReply {
  /** It stops growing just past the limit. */
  text = '';
  readonly #calls = new Set<string>();
  #interrupted = false;

  hear(piece: TranscriptPiece): void {
    if (piece.kind === 'prompt') {
      this.text = '';
      this.#calls.clear();
    } else if (piece.kind === 'tool') {
      this.#interrupted ||= piece.tool.kind !== 'plan' && !this.#calls.has(piece.item);
      this.#calls.add(piece.item);
    } else if (piece.kind === 'reply') {
      if (this.#interrupted && piece.text.trim()) [this.text, this.#interrupted] = ['', false];
      if (this.text.length <= REPLY_CHARS) this.text += piece.text;
    }
  }
}
