import { z } from 'zod';
import { agentOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

/** Format 1 did not record `last`, and ended an agent's timers after this many. */
const FORMAT_1_FIRINGS = 100;

const named = { agentId: z.string(), label: z.string() };

export const timerEvents = {
  'timer.set': defineEvent(
    { ...named, message: z.string(), delayMs: z.number(), repeat: z.boolean() },
    (run, event) => {
      const { label, message, delayMs, repeat, at } = event;
      const { timers, job } = agentOf(run, event.agentId);
      timers.set(label, {
        label,
        message,
        dueAt: at + delayMs,
        everyMs: repeat ? delayMs : undefined,
        taskId: job?.taskId,
      });
    },
  ),

  'timer.cancelled': defineEvent(named, (run, { agentId, label }) => void agentOf(run, agentId).timers.delete(label)),

  /** A repeating timer counts from now, so that a stop does not make it fire several times. `last` ends all timers. */
  'timer.fired': defineEvent({ ...named, last: z.boolean().optional() }, (run, { agentId, label, last, at }) => {
    const agent = agentOf(run, agentId);
    const timer = agent.timers.get(label);
    if (timer?.everyMs) timer.dueAt = at + timer.everyMs;
    else agent.timers.delete(label);
    agent.timersFired++;
    if (last ?? agent.timersFired >= FORMAT_1_FIRINGS) agent.timers.clear();
  }),
};
