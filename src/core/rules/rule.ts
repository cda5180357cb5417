import type { Event } from '../events/event.ts';
import type { Machine } from '../state/machines.ts';
import type { Run } from '../state/run.ts';

/** What the rules may know of the world outside the run. */
export interface RuleContext {
  /** True if that time has come. If it has not, the engine sets a timer to run the rules again then. */
  reached(time: number): boolean;
  /** How many more agent processes may be started, over all runs. */
  room: number;
  /** Another run has an agent that waits for room. */
  othersWaiting: boolean;
  /** Where agents can run. Absent with no cluster, and for a run that stays on this machine. */
  machines?: Machine[];
}

/** A context in which every deadline has passed. With it, a rule tells what would happen after enough waiting. */
export const EVENTUALLY: RuleContext = { reached: () => true, room: 1, othersWaiting: false };

/** Gives the next events that follow from the state of a run, or none. A rule changes nothing itself. */
export type Rule = (run: Run, context: RuleContext) => Event[];

/** The events of the first item that gives any. A rule stops there, since those events change what holds for the rest. */
export function firstEvents<Item>(items: Iterable<Item>, eventsFor: (item: Item) => Event[]): Event[] {
  for (const item of items) {
    const events = eventsFor(item);
    if (events.length > 0) return events;
  }
  return [];
}
