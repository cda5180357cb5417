import { messageOf } from '../core/base/errors.ts';
import type { TurnEnd } from '../core/base/outcomes.ts';
import { oneLine } from '../core/base/text.ts';
import type { Provider } from '../protocol/provider.ts';
import { matchesPattern, valueAt } from './message-patterns.ts';

export interface Fault {
  reason: Extract<TurnEnd['reason'], 'error' | 'unavailable' | 'signed_out'>;
  detail: string;
}

const AUTH_REQUIRED = -32000;
/** Only the start of an error is searched. The cause is named there, and searching megabytes would block every run. */
const SEARCHED_CHARACTERS = 10_000;

/**
 * A number counts as an HTTP status only at the start or after a word such as "status", since 500 may also be a line
 * number.
 */
const status = (codes: string) =>
  String.raw`(?:status|code|error|http(?:/[\d.]+)?)["':=\s(]{1,6}(?:${codes})\b|^(?:${codes})\b`;

const SIGNED_OUT = new RegExp(
  [
    status('401'),
    'unauthori[sz]ed|unauthenticated|authentication.(?:required|failed|error)|not (?:logged|signed).in',
    String.raw`(?:please|must|need to) (?:run \S*|re-?)?(?:log|sign).?in|login required`,
    '(?:invalid|incorrect|missing|no) (?:x-)?api.key|api.key (?:is )?(?:missing|invalid|not valid)|token (?:has )?expired',
  ].join('|'),
  'i',
);

const UNAVAILABLE = new RegExp(
  [
    status(String.raw`429|5\d\d`),
    'rate.?limit|too many requests|usage.limit|quota|resource.(?:has been )?exhausted|overloaded|high demand|at capacity',
    'server.error|service.unavailable|temporarily unavailable|bad gateway|gateway time',
    'ECONNRE(?:SET|FUSED)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|fetch failed|connection error|stream disconnected',
    '(?:unable to|cannot|could not) connect',
  ].join('|'),
  'i',
);

/** Classifies the text of an error. Never use it on an agent's ordinary reply, which may merely mention such words. */
export function faultInText(whole: string): Fault {
  const text = whole.trimStart().slice(0, SEARCHED_CHARACTERS);
  const detail = oneLine(text, 1000);
  if (SIGNED_OUT.test(text)) return { reason: 'signed_out', detail };
  return { reason: UNAVAILABLE.test(text) ? 'unavailable' : 'error', detail };
}

/** Classifies a JSON-RPC error by its code, its data and its message. */
export function faultOf(error: unknown, { failure }: Pick<Provider, 'failure'> = {}): Fault {
  const [code, data] = [valueAt(error, 'code'), valueAt(error, 'data')];
  const fault = faultInText(`${messageOf(error)} ${data == null ? '' : JSON.stringify(data)}`);
  if (typeof code !== 'number') return fault;
  const outage = fault.reason === 'error' && failure?.outage !== undefined && matchesPattern(data, failure.outage);
  if (outage || code === 429 || (code >= 500 && code < 600)) return { ...fault, reason: 'unavailable' };
  // -32000 is also JSON-RPC's catch-all, which some agents use for any error.
  const signedOut =
    code === 401 ||
    (code === AUTH_REQUIRED && fault.reason === 'error' && /auth|(?:log|sign).?in\b|credential/i.test(fault.detail));
  return signedOut ? { ...fault, reason: 'signed_out' } : fault;
}
