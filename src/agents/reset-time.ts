import type { TurnEnd } from '../core/base/outcomes.ts';

/** The words before a time, as in "resets 3pm", "try again at 3:34 AM" and "will reset after 2h5m". */
const LEAD_IN = /\b(?:resets?|try again|retry)(?: (at|on|in|after))? (?=(.{1,80}))/gi;
const EPOCH_SECONDS = /limit reached\|(\d{10})\b/i;
const ZONE = /\(([A-Za-z_]+(?:\/[\w+-]+)+)\)/;
const HOUR_MS = 60 * 60_000;

/** The minutes by which a zone such as Europe/Berlin is ahead of UTC. Undefined for an unknown zone. */
function offsetOf(timeZone: string, at: number): number | undefined {
  try {
    const name = new Date(at).toLocaleString('en-US', { timeZone, timeZoneName: 'longOffset' });
    const [, sign = '+', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(name) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  } catch {
    return undefined;
  }
}

async function parseTime(phrase: string, isDuration: boolean, now: number): Promise<number | undefined> {
  const { parse } = await import('chrono-node/en');
  const zone = ZONE.exec(phrase)?.[1];
  // A time of day that has only just passed is not meant for tomorrow.
  const instant = new Date(isDuration ? now : now - HOUR_MS);
  const reference = { instant, timezone: zone === undefined ? undefined : offsetOf(zone, now) };
  const [found] = parse(isDuration ? `in ${phrase}` : phrase, reference, { forwardDate: true });
  return found?.index === 0 ? found.date().getTime() : undefined;
}

/**
 * The future time at which an error's text says that a limit resets. A time with no zone is in that of this machine,
 * where the CLI runs.
 */
export async function resetTimeIn(text: string, now: number): Promise<number | undefined> {
  const epoch = Number(EPOCH_SECONDS.exec(text)?.[1]) * 1000;
  if (epoch > now) return epoch;
  for (const [, word = '', phrase = ''] of text.matchAll(LEAD_IN)) {
    const time = await parseTime(phrase, /^(?:in|after)$/i.test(word), now);
    if (time !== undefined && time > now) return time;
  }
  return undefined;
}

/**
 * Adds the time at which a limit resets: the one that the provider reported, or else the one in its words. Credits that
 * come back at a known time are waited for like any other limit.
 */
export async function withResetTime(ending: Omit<TurnEnd, 'words'>, reported?: number): Promise<typeof ending> {
  if (ending.reason !== 'unavailable' && ending.reason !== 'account') return ending;
  const resetsAt = reported ?? (await resetTimeIn(ending.detail ?? '', Date.now()));
  return resetsAt === undefined ? ending : { ...ending, reason: 'unavailable', resetsAt };
}
