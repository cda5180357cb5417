import { REPLY_CHARS } from '../../core/base/outcomes.ts';
import type { TranscriptPiece } from '../../protocol/transcript.ts';

/** The last thing that an agent said in its turn. Text before a tool call is dropped, as it only announces the call. */
export class LastReply {
  /** It stops growing once it is longer than `REPLY_CHARS`, so a reader can tell that it was too long. */
  text = '';
  readonly #toolCalls = new Set<string>();
  #toolCalledSince = false;

  /** True if the piece is the first of a tool call. Ask this before the piece is added. */
  beginsToolCall(piece: TranscriptPiece): boolean {
    return piece.kind === 'tool' && piece.tool.kind !== 'plan' && !this.#toolCalls.has(piece.item);
  }

  add(piece: TranscriptPiece): void {
    if (piece.kind === 'prompt') {
      this.text = '';
      this.#toolCalls.clear();
    } else if (piece.kind === 'tool') {
      this.#toolCalledSince ||= this.beginsToolCall(piece);
      this.#toolCalls.add(piece.item);
    } else if (piece.kind === 'reply') {
      if (this.#toolCalledSince && piece.text.trim()) {
        this.text = '';
        this.#toolCalledSince = false;
      }
      if (this.text.length <= REPLY_CHARS) this.text += piece.text;
    }
  }
}
