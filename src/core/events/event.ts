import type { z } from 'zod';
import { prdEvents } from '../../kinds/prd/events.ts';
import { workflowEvents } from '../../kinds/workflow/events.ts';
import { placementFacts } from '../rules/placement.ts';
import { timerFacts } from '../rules/timers.ts';
import type { Run } from '../state/run.ts';
import { agentEvents } from './agents.ts';
import { approvalEvents } from './approvals.ts';
import { costEvents } from './costs.ts';
import type { EventDefinition } from './define.ts';
import { lockEvents } from './locks.ts';
import { mergeEvents } from './merges.ts';
import { messageEvents } from './messages.ts';
import { blankRun, runEvents } from './run.ts';
import { taskEvents } from './tasks.ts';
import { turnEvents } from './turns.ts';

const FACTS = {
  ...runEvents,
  ...taskEvents,
  ...agentEvents,
  ...placementFacts,
  ...turnEvents,
  ...mergeEvents,
  ...approvalEvents,
  ...costEvents,
  ...messageEvents,
  ...lockEvents,
  ...timerFacts,
  ...prdEvents,
  ...workflowEvents,
};
type Facts = typeof FACTS;
type Fields<T> = string extends keyof T ? unknown : T;

export type Event = { [Type in keyof Facts]: { type: Type } & Fields<z.infer<Facts[Type]['schema']>> }[keyof Facts];
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

/** An event with its place in the journal. */
export type Entry = Event & { seq: number; at: number };

export const EVENT_VERSION = 1;

const facts = new Map<string, EventDefinition<z.ZodRawShape>>(Object.entries(FACTS));

function factOf(type: string) {
  const found = facts.get(type);
  if (!found) throw new Error(`"${type}" is not a known kind of event.`);
  return found;
}

/** Throws unless `fields` are those of that kind of event. */
export const parseEvent = (type: string, fields: unknown): Event =>
  ({ type, ...factOf(type).schema.parse(fields) }) as Event;

/** Applies one fact, in place. Without a run, the entry must be the first of a journal. */
export function evolve(run: Run | undefined, entry: Entry): Run {
  const state = run ?? (entry.type === 'run.created' ? blankRun(entry) : undefined);
  if (!state) throw new Error('The journal does not start with the creation of its run.');
  if (entry.seq !== state.seq + 1) throw new Error(`Event ${state.seq + 1} is missing from the journal.`);
  factOf(entry.type).apply(state, entry);
  state.seq = entry.seq;
  state.updatedAt = entry.at;
  return state;
}

export function fold(entries: Iterable<Entry>): Run {
  let run: Run | undefined;
  for (const entry of entries) run = evolve(run, entry);
  if (!run) throw new Error('The journal is empty.');
  return run;
}
