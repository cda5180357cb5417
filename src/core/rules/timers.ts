import { z } from 'zod';
import { lines, quote } from '../base/text.ts';
import { defineEvent } from '../events/define.ts';
import type { Event } from '../events/event.ts';
import { agentOf, agentsOf, type Run } from '../state/run.ts';
import { tell } from './inbox.ts';
import type { RuleContext } from './rule.ts';

/** How often timers may wake one agent in a run. */
export const MOST_FIRINGS = 100;

const named = { agentId: z.string(), label: z.string() };

export const timerFacts = {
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

  /** A repeating timer counts from now, so the rounds that were missed during a stop don't pile up. */
  'timer.fired': defineEvent(named, (run, { agentId, label, at }) => {
    const agent = agentOf(run, agentId);
    const timer = agent.timers.get(label);
    if (timer?.everyMs) timer.dueAt = at + timer.everyMs;
    else agent.timers.delete(label);
    if (++agent.timersFired >= MOST_FIRINGS) agent.timers.clear();
  }),
};

export function fireTimers(run: Run, context: RuleContext): Event[] {
  for (const { id: agentId, timers, inbox, timersFired } of agentsOf(run)) {
    for (const { label, message, dueAt } of timers.values()) {
      const text = lines('A timer of yours is due:', quote(`timer ${label}`, message));
      if (inbox.some((waiting) => waiting.text === text) || !context.reached(dueAt)) continue;
      const last =
        timersFired + 1 >= MOST_FIRINGS && `That was the last of ${MOST_FIRINGS}: your timers are cancelled.`;
      return [{ type: 'timer.fired', agentId, label }, tell(agentId, lines(text, last))];
    }
  }
  return [];
}
