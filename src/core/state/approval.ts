import { z } from 'zod';
import { LEAD } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from './agent.ts';
import { approvalsOf, type Run } from './run.ts';

/** The name under which the merge queue and the checks have their faults. */
export const QUEUE = 'queue';

/** What a person is asked about. */
export const subjectSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('change'), taskId: z.string() }),
  z.object({ kind: z.literal('review'), taskId: z.string(), role: z.string() }),
  z.object({ kind: z.literal('decision'), agentId: z.string() }),
  z.object({ kind: z.literal('command'), agentId: z.string(), name: z.string(), args: z.unknown() }),
  z.object({
    kind: z.literal('permission'),
    agentId: z.string(),
    turn: z.number().optional(),
    jobId: z.number().optional(),
    what: z.string(),
    /** The rules that "always allow" would store. */
    remember: z.array(z.string()),
  }),
  z.object({ kind: z.literal('story'), taskId: z.string() }),
  z.object({ kind: z.literal('gate'), stageId: z.string() }),
  z.object({ kind: z.literal('checkpoint'), taskId: z.string() }),
  z.object({ kind: z.literal('rounds') }),
  z.object({ kind: z.literal('budget') }),
  z.object({ kind: z.literal('pause') }),
  z.object({ kind: z.literal('provider'), provider: z.string(), cause: z.enum(['unavailable', 'signed_out']) }),
  z.object({ kind: z.literal('stall'), cause: z.enum(['no_plan', 'red_base', 'paused']) }),
  /** `of` is an agent's id, or the queue. */
  z.object({ kind: z.literal('fault'), of: z.string() }),
]);
export type Subject = z.infer<typeof subjectSchema>;

export interface Approval {
  id: string;
  subject: Subject;
  summary: string;
  at: number;
  /** The process that asked is gone. */
  outlived?: boolean;
}

export interface Answer {
  approved: boolean;
  reason?: string;
}

export interface Decision {
  id: string;
  by: string;
  title: string;
  rationale: string;
  status: 'recorded' | 'pending' | 'accepted' | 'rejected';
  reason?: string;
  at: number;
}

/** Questions and decisions are numbered together, under the run's id, so that an id alone finds its run. */
export const nextQuestionId = (run: Run): string => `${run.id}-${run.made.questions + 1}`;
export const runIdOfQuestion = (id: string): string => id.replace(/-\d+$/, '');

export const ask = (run: Run, subject: Subject, summary: string): Event => ({
  type: 'approval.opened',
  id: nextQuestionId(run),
  subject,
  summary: oneLine(summary, 2000),
});

export const hasFault = (run: Run, of: string): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === 'fault' && subject.of === of);

export const isAsked = (run: Run, kind: Subject['kind']): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === kind);

export const approvalsOfKind = <Kind extends Subject['kind']>(run: Run, kind: Kind) =>
  approvalsOf(run)
    .map(({ subject }) => subject)
    .filter((subject): subject is Extract<Subject, { kind: Kind }> => subject.kind === kind);

export const isProviderWaiting = (run: Run, provider: string): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === 'provider' && subject.provider === provider);

/** No prompt may go out to anyone. */
export const isOnHold = (run: Run): boolean => isAsked(run, 'pause') || isAsked(run, 'budget');

/** No prompt may go out to this agent until a person has answered. */
export const isAgentOnHold = (run: Run, { id, provider }: Agent): boolean =>
  run.approvals.size > 0 &&
  (isOnHold(run) ||
    hasFault(run, id) ||
    (id === LEAD && isAsked(run, 'rounds')) ||
    isProviderWaiting(run, provider) ||
    approvalsOf(run).some(({ subject }) => subject.kind === 'permission' && subject.agentId === id));

export const waitsOnPerson = (run: Run, agentId: string): boolean =>
  approvalsOf(run).some(({ subject }) => 'agentId' in subject && subject.agentId === agentId);

const STALL_CHOICES = {
  no_plan: { approve: 'ask the lead again', reject: 'give up the run' },
  red_base: { approve: 'send the waiting work back to mend the checks', reject: 'fail the waiting work' },
  paused: { approve: 'resume the paused tasks', reject: 'cancel them' },
};

/** What each answer would do. */
export function choicesFor(subject: Subject): { approve: string; reject: string } {
  switch (subject.kind) {
    case 'gate':
      return { approve: 'start the stage', reject: 'give up the run' };
    case 'checkpoint':
      return { approve: 'go on', reject: 'end the run here' };
    case 'rounds':
      return { approve: 'give the planner more turns', reject: 'give up the run' };
    case 'story':
    case 'change':
      return { approve: 'let it go on to the checks', reject: 'send it back' };
    case 'review':
      return { approve: 'go on without that review', reject: 'send the work back' };
    case 'decision':
      return { approve: 'accept', reject: 'reject' };
    case 'command':
    case 'permission':
      return { approve: 'allow', reject: 'deny' };
    case 'budget':
      return { approve: 'raise the budget by half', reject: 'stop the run' };
    case 'pause':
      return { approve: 'go on', reject: 'stop the run' };
    case 'provider':
      return { approve: 'try again', reject: 'stop the run' };
    case 'stall':
      return STALL_CHOICES[subject.cause];
    case 'fault':
      return { approve: 'try again', reject: 'give it up' };
  }
}
