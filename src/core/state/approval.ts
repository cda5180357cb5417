import { z } from 'zod';
import type { Agent } from './agent.ts';
import { approvalsOf, type Run } from './run.ts';

/** The name under which the merge queue and the checks have their faults. */
export const QUEUE = 'queue';

/** What a person is asked about. */
export const kernelSubjectSchema = z.discriminatedUnion('kind', [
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
  z.object({ kind: z.literal('budget') }),
  z.object({ kind: z.literal('pause') }),
  z.object({ kind: z.literal('provider'), provider: z.string(), cause: z.enum(['unavailable', 'signed_out']) }),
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

export const hasFault = (run: Run, of: string): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === 'fault' && subject.of === of);

export const isAsked = (run: Run, kind: Subject['kind']): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === kind);

export const approvalsOfKind = <Name extends Subject['kind']>(run: Run, kind: Name) =>
  approvalsOf(run)
    .map(({ subject }) => subject)
    .filter((subject): subject is SubjectOf<Name> => subject.kind === kind);

export const isProviderWaiting = (run: Run, provider: string): boolean =>
  approvalsOf(run).some(({ subject }) => subject.kind === 'provider' && subject.provider === provider);

/** No prompt may go out to anyone. */
export const isOnHold = (run: Run): boolean => isAsked(run, 'pause') || isAsked(run, 'budget');

/** No prompt may go out to this agent until a person has answered. */
export function isAgentOnHold(run: Run, agent: Agent): boolean {
  if (run.approvals.size === 0) return false;
  const asksPermission = approvalsOfKind(run, 'permission').some(({ agentId }) => agentId === agent.id);
  return (
    isOnHold(run) ||
    asksPermission ||
    hasFault(run, agent.id) ||
    isProviderWaiting(run, agent.provider) ||
    run.kind.holdsAgent?.(run, agent) === true
  );
}

export const waitsOnPerson = (run: Run, agentId: string): boolean =>
  approvalsOf(run).some(({ subject }) => 'agentId' in subject && subject.agentId === agentId);
