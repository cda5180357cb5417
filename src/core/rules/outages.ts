import { backOff, LONGEST_WAIT_MS } from '../base/back-off.ts';
import type { RefusalCause } from '../base/outcomes.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isProviderWaiting } from '../state/approval.ts';
import { agentsOf, type Outage, type Run } from '../state/run.ts';
import { ask } from './question.ts';

const ASK_USER_AFTER = { ms: 60 * 60_000, words: 'an hour' };
/** The longest period of a subscription's limit. */
const LONGEST_LIMIT = { ms: 32 * 24 * 60 * 60_000, words: 'a month' };

export interface ProviderRefusal {
  cause: RefusalCause;
  detail: string;
  /** When the provider says that its limit resets. */
  resetsAt?: number;
  /** The command that signs in, where we know it. */
  login?: string;
}

/**
 * The time at which the limit resets, as far as the provider can be believed. Once such a time has passed in vain, a new
 * one that is only moments away is ignored, since following those would undo the back-off and never end.
 */
function resetTime(known: number | undefined, reported: number | undefined, now: number): number | undefined {
  if (reported === undefined || reported <= now || reported > now + LONGEST_LIMIT.ms) return known;
  const hasPassed = known !== undefined && known <= now;
  return hasPassed && reported <= now + LONGEST_WAIT_MS ? known : reported;
}

/** The wait doubles with each try. It ends when the limit resets, and starts small again after that. */
function nextTry(run: Run, tries: number, resetsAt: number | undefined, now: number): number {
  const least = Math.max(run.settings.limits.retryDelayMs, 10);
  const wait = backOff(least, tries);
  if (resetsAt === undefined) return now + wait;
  return resetsAt > now ? Math.min(now + wait, resetsAt) : now + Math.min(wait, Math.max(least, now - resetsAt));
}

/** How long the provider has been unavailable, if that is so long that a person is asked. */
function overdueFor({ since }: Outage, resetsAt: number | undefined, now: number): string | undefined {
  if (now - since >= LONGEST_LIMIT.ms) return LONGEST_LIMIT.words;
  return now - Math.max(since, resetsAt ?? 0) >= ASK_USER_AFTER.ms ? ASK_USER_AFTER.words : undefined;
}

/**
 * Handles a provider that refuses its agents, which uses no attempt and no restart. A person is asked if it needs a
 * login or a payment. Otherwise its agents back off, and a person is asked after an hour, or an hour after its limit
 * should have reset.
 */
export function providerRefused(run: Run, { provider, turn }: Agent, refusal: ProviderRefusal, now: number): Event[] {
  if (isProviderWaiting(run, provider)) return [];
  const { cause, login } = refusal;
  const why = oneLine(refusal.detail, 400);
  const askUser = (summary: string) => [ask(run, { kind: 'provider', provider, cause }, summary)];
  if (cause === 'signed_out') {
    const advice = login ? `Sign in with \`${login}\`` : 'Sign in';
    return askUser(`${provider} is signed out (${why}). ${advice}, then resume.`);
  }
  if (cause === 'account') {
    return askUser(`${provider} has trouble with billing or the account (${why}). Settle that, then resume.`);
  }
  const outage = run.outages.get(provider);
  const resetsAt = resetTime(outage?.resetsAt, refusal.resetsAt, now);
  const overdue = outage && overdueFor(outage, resetsAt, now);
  if (overdue) return askUser(`${provider} has been unavailable for ${overdue}: ${why}`);
  // A turn that began before the current wait ended belongs to a try that has already been counted.
  if (outage && (turn?.startedAt ?? now) < outage.until) return [];
  const until = nextTry(run, outage?.tries ?? 0, resetsAt, now);
  return [{ type: 'provider.faltered', provider, detail: why, until, resetsAt }];
}

/** Stops the idle processes of a provider that waits for a person, because a process reads its login only at start. */
export const stopAgentsOfWaitingProviders = (run: Run): Event[] =>
  agentsOf(run)
    .filter((agent) => agent.process === 'live' && !agent.turn && isProviderWaiting(run, agent.provider))
    .map(({ id }) => ({ type: 'agent.stopping', agentId: id }));
