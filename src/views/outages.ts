import { livingAgents, type Run } from '../core/state/run.ts';

export interface OutageReport {
  provider: string;
  detail: string;
  /** When it is tried again. */
  retryAt: string;
  /** When the provider says that its limit resets, if that is still to come. */
  resetsAt?: string;
}

const iso = (time: number) => new Date(time).toISOString();

/** A provider that all agents have left is not tried again, and holds nothing up. */
const outagesInEffect = (run: Run) =>
  [...run.outages].filter(([provider]) => livingAgents(run).some((agent) => agent.provider === provider));

export const outagesOf = (run: Run, now: number): OutageReport[] =>
  outagesInEffect(run).map(([provider, { detail, until, resetsAt = 0 }]) => ({
    provider,
    detail,
    retryAt: iso(until),
    resetsAt: resetsAt > now ? iso(resetsAt) : undefined,
  }));

const RESET_FORMAT: Intl.DateTimeFormatOptions = {
  weekday: 'short',
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
  timeZoneName: 'short',
};

/** The time is given in the reader's zone, which is named. */
export function describeOutage({ provider, resetsAt }: { provider: string; resetsAt?: string | number }): string {
  if (resetsAt === undefined) return `${provider} is unavailable`;
  return `${provider} has reached a limit that resets on ${new Date(resetsAt).toLocaleString('en-GB', RESET_FORMAT)}`;
}
