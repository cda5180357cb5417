import { lines, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { agentsOf, type Run } from '../state/run.ts';
import { tell } from './inbox.ts';
import type { RuleContext } from './rule.ts';

/** How often timers may wake one agent in a run. */
export const MAX_TIMER_FIRINGS = 100;

/** Sends an agent the message of a timer that is due, unless the same message is still waiting in its inbox. */
export function fireTimers(run: Run, context: RuleContext): Event[] {
  for (const { id: agentId, timers, inbox, timersFired } of agentsOf(run)) {
    for (const { label, message, dueAt } of timers.values()) {
      const text = lines('A timer of yours is due:', quote(`timer ${label}`, message));
      if (inbox.some((waiting) => waiting.text === text) || !context.reached(dueAt)) continue;
      const last = timersFired + 1 >= MAX_TIMER_FIRINGS;
      const notice = last && `That was the last of ${MAX_TIMER_FIRINGS}: your timers are cancelled.`;
      return [{ type: 'timer.fired', agentId, label, last }, tell(agentId, lines(text, notice))];
    }
  }
  return [];
}
