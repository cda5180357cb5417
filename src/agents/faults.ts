import { messageOf } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import type { FailureCause, Provider } from '../protocol/provider.ts';
import { matchesPattern, valueAt } from './message-patterns.ts';

export interface Fault {
  reason: FailureCause;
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

const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i');

const CONTEXT_FULL = anyOf(
  '(?:prompt|input) is too long|context.length.exceeded|maximum context length|input token count .{0,20}exceeds',
  '(?:exceed(?:s|ed)?|out of room in) (?:the )?(?:model.s |available )?context (?:window|limit|size)',
  String.raw`context (?:window|limit) (?:exceeded|reached|is full)|prompt token count of \d+ exceeds`,
);

/** "Billing" alone is not enough, since the messages of ordinary rate limits often point to a billing page. */
const ACCOUNT = anyOf(
  status('402'),
  'payment required|credit balance is too low|insufficient.(?:quota|balance|credits?|funds)|out of (?:usage )?credits',
  String.raw`billing.(?:error|hard.limit|not.active|to be enabled)|quota exceeded\. check your plan|spend cap`,
  '(?:account|organization) (?:is|has been) (?:disabled|suspended|deactivated|on hold)|disabled (?:organization|by your admin)',
  '(?:add funds|add a payment method|upgrade your plan|check your settings) to continue|your ChatGPT plan, upgrade',
  'org is out of usage|seat type doesn.t include',
);

/** How the CLIs word a subscription's limit. */
const LIMIT = [
  'you.ve (?:hit|reached) your .{0,30}limit|you.re out of extra usage|you have exhausted your (?:capacity|daily quota)',
  '(?:claude (?:ai )?)?(?:usage|session|daily|weekly|5-hour) limit reached',
].join('|');
const LIMIT_LINE = new RegExp(String.raw`^\W*(?:(?:api )?error:\W*)?(?:${LIMIT})`, 'i');

/** True if a line is a CLI's notice of a limit, and not a sentence that mentions one. */
export const isLimitNotice = (line: string): boolean => LIMIT_LINE.test(line.slice(0, 500));

const SIGNED_OUT = anyOf(
  status('401'),
  'unauthori[sz]ed|unauthenticated|authentication.(?:required|failed|error)|not (?:logged|signed).in',
  String.raw`(?:please|must|need to) (?:run \S*|re-?)?(?:log|sign).?in|login required`,
  '(?:invalid|incorrect|missing|no) (?:x-)?api.key|api.key (?:is )?(?:missing|invalid|not valid)|token (?:has )?expired',
);

const UNAVAILABLE = anyOf(
  status(String.raw`429|5\d\d`),
  'rate.?limit|too many requests|usage.limit|quota|resource.(?:has been )?exhausted|overloaded|high demand|at capacity',
  'server.error|service.unavailable|temporarily unavailable|bad gateway|gateway time',
  'ECONNRE(?:SET|FUSED)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|fetch failed|connection error|stream disconnected',
  '(?:unable to|cannot|could not) connect|E(?:NET|HOST)UNREACH|ENETDOWN|ECONNABORTED|UND_ERR_|socket hang up',
  'connection (?:was )?(?:closed|dropped|failed|lost|refused|reset|stalled|timed out)|request timed out',
  String.raw`error sending request|network (?:error|is unreachable)|\bRetriableError`,
  LIMIT,
);

const CAUSES_BY_WORDS: [RegExp, FailureCause][] = [
  [CONTEXT_FULL, 'context_full'],
  [ACCOUNT, 'account'],
  [SIGNED_OUT, 'signed_out'],
  [UNAVAILABLE, 'unavailable'],
];

/** Classifies the text of an error. Never use it on an agent's ordinary reply, which may merely mention such words. */
export function faultInText(whole: string): Fault {
  const text = whole.trimStart().slice(0, SEARCHED_CHARACTERS);
  const [, reason = 'error'] = CAUSES_BY_WORDS.find(([words]) => words.test(text)) ?? [];
  return { reason, detail: oneLine(text, 1000) };
}

/** What a table of a provider's preset says of a value that the agent sent. */
export const causeIn = (table: Record<string, FailureCause> = {}, value: unknown): FailureCause | undefined =>
  typeof value === 'string' && Object.hasOwn(table, value) ? table[value] : undefined;

function causeOfCode(code: unknown): FailureCause | undefined {
  if (code === 401) return 'signed_out';
  if (code === 402) return 'account';
  return typeof code === 'number' && (code === 429 || (code >= 500 && code < 600)) ? 'unavailable' : undefined;
}

/** Classifies a JSON-RPC error: by the cause that its data names, then by its code, and last by its words. */
export function faultOf(error: unknown, { failure = {} }: Pick<Provider, 'failure'> = {}): Fault {
  const [code, data] = [valueAt(error, 'code'), valueAt(error, 'data')];
  const { causes, outage } = failure;
  const worded = faultInText(`${messageOf(error)} ${data == null ? '' : JSON.stringify(data)}`);
  const named = (causes && causeIn(causes.values, valueAt(data, causes.field))) ?? causeOfCode(code);
  // Providers also call it a limit or a server's error when waiting would not help. Only the words tell those apart.
  const waitingIsUseless = worded.reason === 'account' || worded.reason === 'context_full';
  if (named) return named === 'unavailable' && waitingIsUseless ? worded : { ...worded, reason: named };
  if (worded.reason !== 'error') return worded;
  if (outage && matchesPattern(data, outage)) return { ...worded, reason: 'unavailable' };
  // -32000 is also JSON-RPC's catch-all, which some agents use for any error.
  const signedOut = code === AUTH_REQUIRED && /auth|(?:log|sign).?in\b|credential/i.test(worded.detail);
  return signedOut ? { ...worded, reason: 'signed_out' } : worded;
}
