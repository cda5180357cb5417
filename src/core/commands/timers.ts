import { z } from 'zod';
import { LEAD } from '../base/roles.ts';
import { lines, listed, oneLine, quote } from '../base/text.ts';
import { MAX_TIMER_FIRINGS } from '../rules/timers.ts';
import { agentsOf } from '../state/run.ts';
import { type Call, command, done, findAgent, findSubordinate, line, prose, refuse } from './command.ts';

const MAX_TIMERS = 20;
const SECONDS_PER_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** Reads a delay that is given in seconds or with a unit, as in "5m". It refuses one that is out of range. */
function parseDelayMs(delay: number | string): number {
  const [, amount, unit = 's'] =
    /^(\d+(?:\.\d+)?) *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)?$/.exec(
      String(delay).trim().toLowerCase(),
    ) ?? [];
  const seconds = Number(amount) * (SECONDS_PER_UNIT[unit.charAt(0)] ?? 1);
  if (!(seconds >= 1 && seconds <= 86_400)) {
    refuse('A delay is from 1 second to 24 hours: seconds, or such as "30s", "5m" or "2h".');
  }
  return Math.round(seconds * 1000);
}

const label = z.string().trim().min(1).max(100);
const agentId = line.optional().describe('An agent below you; by default yourself, or for the user the lead');

const ownerOf = (call: Call, name?: string) =>
  name === undefined || name === call.by ? (call.agent ?? findAgent(call.run, LEAD)) : findSubordinate(call, name);

export const timerCommands = [
  command({
    name: 'set_timer',
    description:
      'Wakes you with a message after a delay; end your turn to wait. A timer with the same label is replaced.',
    who: 'anyone',
    fields: {
      label,
      delay: z.union([z.number(), z.string().max(40)]).describe('Seconds, or 30s, 5m, 2h'),
      message: prose.min(1),
      repeat: z.boolean().optional(),
      agentId,
    },
    decide({ label, delay, message, repeat = false, agentId }, call) {
      const { id, timers, timersFired } = ownerOf(call, agentId);
      const delayMs = parseDelayMs(delay);
      if (timersFired >= MAX_TIMER_FIRINGS) {
        refuse(`Timers have woken ${id} ${MAX_TIMER_FIRINGS} times, which is the most.`);
      }
      if (timers.size >= MAX_TIMERS && !timers.has(label)) refuse(`An agent has ${MAX_TIMERS} timers at most.`);
      return done(`It is due ${repeat ? 'every' : 'in'} ${delayMs / 1000} s.`, {
        type: 'timer.set',
        agentId: id,
        label,
        message,
        delayMs,
        repeat,
      });
    },
  }),

  command({
    name: 'cancel_timer',
    description: 'Cancels a timer.',
    who: 'anyone',
    fields: { label, agentId },
    decide({ label, agentId }, call) {
      const { id, timers } = ownerOf(call, agentId);
      if (!timers.has(label)) refuse(`${id} has no timer "${label}". It has: ${listed([...timers.keys()]) || 'none'}.`);
      return done('Cancelled.', { type: 'timer.cancelled', agentId: id, label });
    },
  }),

  command({
    name: 'list_timers',
    description: "Lists your timers; for the lead and the user, everyone's.",
    who: 'anyone',
    fields: {},
    decide(_, { run, agent, now }) {
      const rows = (agent && agent.id !== LEAD ? [agent] : agentsOf(run)).flatMap(({ id, timers }) =>
        Array.from(timers.values(), ({ label, dueAt, everyMs, message }) => {
          const when = `in ${Math.max(0, Math.round((dueAt - now) / 1000))} s${everyMs ? `, then every ${everyMs / 1000} s` : ''}`;
          return `${label} (${id}), ${when}: ${oneLine(message, 100)}`;
        }),
      );
      return done(rows.length > 0 ? quote('the crew', lines(...rows)) : 'There are no timers.');
    },
  }),
];
