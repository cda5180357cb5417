import { z } from 'zod';
import { REFUSAL_CAUSES } from '../base/outcomes.ts';
import type { Agent } from './agent.ts';
import { approvalsOf, type Run } from './run.ts';

/** Takes the place of an agent's id in a `fault` question about the merge queue or the checks. */
export const QUEUE = 'queue';

/** What a person is asked about. */
export const kernelSubjectSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('plan') }),
  /** Which of a task's candidates is to go on. */
  z.object({ kind: z.literal('pick'), taskId: z.string() }),
  z.object({ kind: z.literal('change'), taskId: z.string() }),
  /** The user has taken the task over, and the run waits for their work. */
  z.object({ kind: z.literal('takeover'), taskId: z.string() }),
  z.object({ kind: z.literal('review'), taskId: z.string(), role: z.string() }),
  z.object({ kind: z.literal('decision'), agentId: z.string() }),
  z.object({ kind: z.literal('command'), agentId: z.string(), name: z.string(), args: z.unknown() }),
  z.object({
    kind: z.literal('permission'),
    agentId: z.string(),
    turn: z.number().optional(),
    jobId: z.number().optional(),
    what: z.string(),
    /** Why the policy left it to a person. */
    why: z.string().optional(),
    /** The rules that "always allow" would store. */
    remember: z.array(z.string()),
  }),
  /** The checks fail on a commit on which they had passed. */
  z.object({ kind: z.literal('environment') }),
  z.object({ kind: z.literal('budget') }),
  z.object({ kind: z.literal('pause') }),
  z.object({ kind: z.literal('provider'), provider: z.string(), cause: z.enum(REFUSAL_CAUSES) }),
  z.object({ kind: z.literal('stall'), cause: z.enum(['no_plan', 'red_base', 'paused']) }),
  /** `of` is an agent's id, or the queue. */
  z.object({ kind: z.literal('fault'), of: z.string() }),
]);

/** A kind of run adds the type of its own subjects here. */
export interface Subjects {
  kernel: z.infer<typeof kernelSubjectSchema>;
}
export type Subject = Subjects[keyof Subjects];
export type SubjectOf<Name extends Subject['kind']> = Extract<Subject, { kind: Name }>;

/** A question that waits for a person's yes or no. */
export interface Approval {
  id: string;
  subject: Subject;
  summary: string;
  at: number;
  /** True if the process that asked has ended, so the answer can't be given as a reply to its request. */
  outlived?: boolean;
}

export interface Answer {
  approved: boolean;
  reason?: string;
}

/** A choice that an agent has recorded. It is `pending` while it waits for the user's confirmation. */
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
export const nextQuestionId = (run: Run): string => `${run.id}-${run.counters.questions + 1}`;
export const runIdOfQuestion = (id: string): string => id.replace(/-\d+$/, '');

/** True while a person is being asked about a failure of this agent, or of the `QUEUE`. */
export const hasFault = (run: Run, of: string): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === 'fault' && subject.of === of);

/** True while a question of this kind is open. */
export const hasOpenQuestion = (run: Run, kind: Subject['kind']): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === kind);

export const approvalsOfKind = <Name extends Subject['kind']>(run: Run, kind: Name) =>
  approvalsOf(run)
    .map(({ subject }) => subject)
    .filter((subject): subject is SubjectOf<Name> => subject.kind === kind);

/** True while a person is being asked about this provider, because it refuses its agents. */
export const isProviderWaiting = (run: Run, provider: string): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === 'provider' && subject.provider === provider);

/** True while no agent may be prompted, because the run is paused or over its budget. */
export const isOnHold = (run: Run): boolean => hasOpenQuestion(run, 'pause') || hasOpenQuestion(run, 'budget');

/** True if this agent may not be prompted, because a person has yet to answer a question or its kind of run holds it. */
export function isAgentOnHold(run: Run, agent: Agent): boolean {
  if (run.kind.holdsAgent?.(run, agent)) return true;
  if (run.approvals.size === 0) return false;
  const asksPermission = approvalsOfKind(run, 'permission').some(({ agentId }) => agentId === agent.id);
  return isOnHold(run) || asksPermission || hasFault(run, agent.id) || isProviderWaiting(run, agent.provider);
}

/** True while a question from this agent is open. */
export const waitsOnPerson = (run: Run, agentId: string): boolean =>
  approvalsOf(run).some(({ subject }) => 'agentId' in subject && subject.agentId === agentId);
