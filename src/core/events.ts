import type { z } from 'zod';
import { approvalFacts } from './approvals/facts.ts';
import { costFacts } from './cost/facts.ts';
import { agentFacts } from './crew/facts.ts';
import { placementFacts } from './crew/placement.ts';
import { timerFacts } from './crew/timers.ts';
import { turnFacts } from './crew/turn-facts.ts';
import type { Fact } from './fact.ts';
import { lockFacts } from './locks/facts.ts';
import { mergeFacts } from './merges/facts.ts';
import { prdFacts } from './prd/facts.ts';
import { blankRun, runFacts } from './run/facts.ts';
import type { Run } from './state.ts';
import { talkFacts } from './talk/facts.ts';
import { taskFacts } from './tasks/facts.ts';
import { workflowFacts } from './workflow/facts.ts';

const FACTS = {
  ...runFacts,
  ...taskFacts,
  ...agentFacts,
  ...placementFacts,
  ...turnFacts,
  ...mergeFacts,
  ...approvalFacts,
  ...costFacts,
  ...talkFacts,
  ...lockFacts,
  ...timerFacts,
  ...prdFacts,
  ...workflowFacts,
};
type Facts = typeof FACTS;
type Fields<T> = string extends keyof T ? unknown : T;

export type Event = { [Type in keyof Facts]: { type: Type } & Fields<z.infer<Facts[Type]['schema']>> }[keyof Facts];
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

/** An event with its place in the journal. */
export type Entry = Event & { seq: number; at: number };

export const EVENT_VERSION = 1;

const facts = new Map<string, Fact<z.ZodRawShape>>(Object.entries(FACTS));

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
