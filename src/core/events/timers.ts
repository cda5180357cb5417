import { z } from 'zod';
import { agentOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

/** Journals of format 1 did not record `last`. They ended an agent's timers after this many firings. */
const FORMAT_1_FIRINGS = 100;

const timerFields = { agentId: z.string(), label: z.string() };

export const timerEvents = {
  'timer.set': defineEvent(
    { ...timerFields, message: z.string(), delayMs: z.number(), repeat: z.boolean() },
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

  'timer.cancelled': defineEvent(
    timerFields,
    (run, { agentId, label }) => void agentOf(run, agentId).timers.delete(label),
  ),

  /**
   * A repeating timer's next delay counts from now, so that it does not fire several times after the run was stopped.
   * With `last`, all of the agent's timers end.
   */
  'timer.fired': defineEvent({ ...timerFields, last: z.boolean().optional() }, (run, { agentId, label, last, at }) => {
    const agent = agentOf(run, agentId);
    const timer = agent.timers.get(label);
    if (timer?.everyMs) timer.dueAt = at + timer.everyMs;
    else agent.timers.delete(label);
    agent.timersFired++;
    if (last ?? agent.timersFired >= FORMAT_1_FIRINGS) agent.timers.clear();
  }),
};
