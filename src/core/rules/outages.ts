import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isProviderWaiting } from '../state/approval.ts';
import { agentsOf, type Run } from '../state/run.ts';
import { ask } from './question.ts';

const LONGEST_WAIT_MS = 5 * 60_000;
const PATIENCE_MS = 60 * 60_000;

export interface ProviderRefusal {
  cause: 'unavailable' | 'signed_out';
  detail: string;
  /** The command that signs in, where we know it. */
  login?: string;
}

/** A provider has turned an agent away. That is nobody's fault, so it costs no attempt and no restart. */
export function providerRefused(
  run: Run,
  { provider, turn }: Agent,
  { cause, detail, login }: ProviderRefusal,
  now: number,
): Event[] {
  if (isProviderWaiting(run, provider)) return [];
  const why = oneLine(detail, 400);
  if (cause === 'signed_out') {
    const cure = login ? `Sign in with \`${login}\`` : 'Sign in';
    return [
      ask(run, { kind: 'provider', provider, cause }, `${provider} is signed out (${why}). ${cure}, then resume.`),
    ];
  }
  const outage = run.outages.get(provider);
  if (outage && now - outage.since >= PATIENCE_MS) {
    return [ask(run, { kind: 'provider', provider, cause }, `${provider} has been unavailable for an hour: ${why}`)];
  }
  // Agents that set out together and fail together are one try.
  if (outage && (turn?.startedAt ?? now) < outage.until) return [];
  const doubled = Math.max(run.settings.limits.retryDelayMs, 10) * 2 ** Math.min(outage?.tries ?? 0, 20);
  const wait = Math.min(doubled, Math.max(LONGEST_WAIT_MS, run.settings.limits.retryDelayMs));
  return [{ type: 'provider.faltered', provider, detail: why, until: now + wait }];
}

/** A process reads its credentials when it starts, so those of a provider that waits for a person are ended. */
export const stopAgentsOfWaitingProviders = (run: Run): Event[] =>
  agentsOf(run)
    .filter((agent) => agent.process === 'live' && !agent.turn && isProviderWaiting(run, agent.provider))
    .map(({ id }) => ({ type: 'agent.stopping', agentId: id }));
