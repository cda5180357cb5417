import type { TurnEnd } from '../../core/base/outcomes.ts';
import type { Provider } from '../../protocol/provider.ts';
import { faultInText } from '../faults.ts';
import type { Answer } from './messages.ts';

/** For a provider that we know nothing of. */
const API_ERROR = /^\s*API Error:? \(?(?:401|429|5\d\d)\b/;

export type Ending = Omit<TurnEnd, 'words'>;

export interface Seen {
  /** We asked the turn to end. */
  cancelled: boolean;
  /** An update showed the provider's sign of failure. */
  flagged: boolean;
  /** The last chunk of the reply, unless a tool call came after it. */
  lastChunk: string;
}

/** What a turn that the agent answered without an error comes to. */
export function endingOf({ stopReason }: Answer, seen: Seen, { failure, name }: Provider): Ending {
  if (seen.cancelled) return { reason: 'cancelled' };
  if (seen.flagged || new RegExp(failure?.text ?? API_ERROR).test(seen.lastChunk)) {
    return faultInText(seen.lastChunk || `${name} reported a failure and gave no cause.`);
  }
  if (stopReason === 'refusal') return { reason: 'error', detail: `${name}'s model refused to go on.` };
  if (stopReason === 'max_tokens') return { reason: 'finished', maxTokens: true };
  // A `cancelled` that we did not ask for is how some agents end a turn after a denial.
  return { reason: 'finished' };
}
