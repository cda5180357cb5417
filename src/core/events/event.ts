import type { z } from 'zod';
import type { Subject } from '../state/approval.ts';
import { agentEvents } from './agents.ts';
import { approvalEvents } from './approvals.ts';
import { candidateEvents } from './candidates.ts';
import { costEvents } from './costs.ts';
import { evidenceEvents } from './evidence.ts';
import { lockEvents } from './locks.ts';
import { mergeEvents } from './merges.ts';
import { messageEvents } from './messages.ts';
import { placementEvents } from './placement.ts';
import { planReviewEvents } from './plan-review.ts';
import { pullRequestEvents } from './pull-request.ts';
import { recheckEvents } from './rechecks.ts';
import { runEvents } from './run.ts';
import { takeoverEvents } from './takeover.ts';
import { taskEvents } from './tasks.ts';
import { timerEvents } from './timers.ts';
import { turnEvents } from './turns.ts';

/** The kernel's events. `subjectSchema` covers the questions of the kernel and of every kind of run. */
export const kernelEvents = (subjectSchema: z.ZodType<Subject>) => ({
  ...runEvents,
  ...planReviewEvents,
  ...taskEvents,
  ...takeoverEvents,
  ...candidateEvents,
  ...evidenceEvents,
  ...agentEvents,
  ...placementEvents,
  ...turnEvents,
  ...mergeEvents,
  ...recheckEvents,
  ...approvalEvents(subjectSchema),
  ...costEvents,
  ...messageEvents,
  ...lockEvents,
  ...timerEvents,
  ...pullRequestEvents,
});

/** An event with no fields would otherwise be inferred to have any field at all. */
type Fields<Inferred> = string extends keyof Inferred ? unknown : Inferred;

/** The union of the events that a table defines. */
export type EventsIn<Table extends Record<string, { schema: z.ZodType }>> = {
  [Type in keyof Table]: { type: Type } & Fields<z.infer<Table[Type]['schema']>>;
}[keyof Table];

/** A kind of run adds the type of its own events here. */
export interface EventTables {
  kernel: EventsIn<ReturnType<typeof kernelEvents>>;
}

export type Event = EventTables[keyof EventTables];
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;

/** An event with its place in the journal. */
export type Entry = Event & { seq: number; at: number };

export const EVENT_VERSION = 1;
