import { createHash } from 'node:crypto';
import { oneLine } from '../../core/base/text.ts';
import type { ToolCall } from './messages.ts';

const MAX_REPEATS = 30;
const MAX_FAILURES = 30;
const MAX_CALLS = 5000;

/** Notices a turn that would never end by itself. Its agent is not silent, so the watchdog does not. */
export class LoopDetector {
  readonly #seen = new Set<string>();
  #calls = 0;
  #repeats = 0;
  #failures = 0;

  /** Counts a finished tool call. If the turn must now be ended, says what the agent did. */
  count(call: ToolCall): string | undefined {
    this.#repeats = this.#isRepeat(call) ? this.#repeats + 1 : 0;
    // A call that was denied has no output, and is not the agent's mistake.
    this.#failures = call.status === 'failed' && call.rawOutput !== undefined ? this.#failures + 1 : 0;
    const last = oneLine(call.title ?? call.name ?? 'a tool call', 100);
    if (this.#failures >= MAX_FAILURES) {
      return `was in a loop: ${MAX_FAILURES} tool calls in a row failed (the last: ${last})`;
    }
    if (this.#repeats >= MAX_REPEATS) {
      return `was in a loop: ${MAX_REPEATS} tool calls in a row repeated earlier ones, with the same results (the last: ${last})`;
    }
    return ++this.#calls > MAX_CALLS ? `made more than ${MAX_CALLS} tool calls in one turn` : undefined;
  }

  /** A call whose input is not reported can't be told from others, so it is never a repeat. */
  #isRepeat({ title, status, rawInput, rawOutput, content }: ToolCall): boolean {
    if (rawInput === undefined) return false;
    const facts = JSON.stringify([title, status, rawInput, rawOutput, content]);
    const key = createHash('sha256').update(facts).digest('base64');
    const isKnown = this.#seen.has(key);
    this.#seen.add(key);
    return isKnown;
  }
}
