import type { TurnEnd } from '../../core/base/outcomes.ts';
import type { Provider } from '../../protocol/provider.ts';
import { causeIn, faultInText } from '../faults.ts';
import { matchesPattern, valueAt } from '../message-patterns.ts';
import type { PromptResponse } from './messages.ts';

/** Recognises an error in a reply, for a provider that has no `failure.text` of its own. */
const API_ERROR = /^\s*API Error:? \(?(?:401|429|5\d\d)\b/;

export type Ending = Omit<TurnEnd, 'words'>;

/** What we observed during a turn, which helps to tell how it ended. */
export interface TurnObservations {
  /** We asked the turn to end. */
  cancelled: boolean;
  /** An update matched the provider's pattern for a failure. */
  failureReported: boolean;
  /** The last chunk of the reply, unless a tool call came after it. */
  lastChunk: string;
  /** When the provider has said that a limit which it has reached resets. */
  resetsAt?: number;
}

/** Notes what an update of the agent's own session says about a failure. */
export function observeFailure(observed: TurnObservations, update: unknown, { failure = {} }: Provider): void {
  const { sign, limit } = failure;
  if (sign && matchesPattern(update, sign)) observed.failureReported = true;
  const seconds = limit && matchesPattern(update, limit.when) ? valueAt(update, limit.resetsAt) : undefined;
  if (typeof seconds === 'number' && Number.isFinite(seconds * 1000)) observed.resetsAt = seconds * 1000;
}

/** How a turn ended, given that the agent answered the prompt request without a JSON-RPC error. */
export function endingOf(
  { stopReason }: PromptResponse,
  observed: TurnObservations,
  { failure, name }: Provider,
): Ending {
  if (observed.cancelled) return { reason: 'cancelled' };
  if (observed.failureReported || new RegExp(failure?.text ?? API_ERROR).test(observed.lastChunk)) {
    return faultInText(observed.lastChunk || `${name} reported a failure and gave no cause.`);
  }
  const cause = causeIn(failure?.stopReasons, stopReason);
  if (cause) return { reason: cause, detail: `${name} stopped its turn early (${stopReason}).` };
  if (stopReason === 'max_turn_requests') {
    return { reason: 'error', detail: `${name} stopped its turn, because it was in a loop or made too many requests.` };
  }
  if (stopReason === 'refusal') return { reason: 'error', detail: `${name}'s model refused to go on.` };
  if (stopReason === 'max_tokens') return { reason: 'finished', maxTokens: true };
  // A `cancelled` that we did not ask for is how some agents end a turn after a denial.
  return { reason: 'finished' };
}
