import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isProviderWaiting } from '../state/approval.ts';
import { agentsOf, type Run } from '../state/run.ts';
import { ask } from './question.ts';

const MAX_RETRY_DELAY_MS = 5 * 60_000;
const ASK_USER_AFTER_MS = 60 * 60_000;

export interface ProviderRefusal {
  cause: 'unavailable' | 'signed_out';
  detail: string;
  /** The command that signs in, where we know it. */
  login?: string;
}

/**
 * Handles a provider that is signed out or unavailable. Its agents back off, and a person is asked if it needs a login
 * or has been down for an hour. That uses no attempt and no restart.
 */
export function providerRefused(
  run: Run,
  { provider, turn }: Agent,
  { cause, detail, login }: ProviderRefusal,
  now: number,
): Event[] {
  if (isProviderWaiting(run, provider)) return [];
  const why = oneLine(detail, 400);
  if (cause === 'signed_out') {
    const advice = login ? `Sign in with \`${login}\`` : 'Sign in';
    return [
      ask(run, { kind: 'provider', provider, cause }, `${provider} is signed out (${why}). ${advice}, then resume.`),
    ];
  }
  const outage = run.outages.get(provider);
  if (outage && now - outage.since >= ASK_USER_AFTER_MS) {
    return [ask(run, { kind: 'provider', provider, cause }, `${provider} has been unavailable for an hour: ${why}`)];
  }
  // A turn that began before the current wait ended belongs to a try that has already been counted.
  if (outage && (turn?.startedAt ?? now) < outage.until) return [];
  const doubled = Math.max(run.settings.limits.retryDelayMs, 10) * 2 ** Math.min(outage?.tries ?? 0, 20);
  const wait = Math.min(doubled, Math.max(MAX_RETRY_DELAY_MS, run.settings.limits.retryDelayMs));
  return [{ type: 'provider.faltered', provider, detail: why, until: now + wait }];
}

/** Stops the idle processes of a provider that waits for a person, because a process reads its login only at start. */
export const stopAgentsOfWaitingProviders = (run: Run): Event[] =>
  agentsOf(run)
    .filter((agent) => agent.process === 'live' && !agent.turn && isProviderWaiting(run, agent.provider))
    .map(({ id }) => ({ type: 'agent.stopping', agentId: id }));
