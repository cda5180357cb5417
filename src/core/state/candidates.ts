import { z } from 'zod';
import { currentAttempt, openFindings, submissionOf } from './attempt.ts';
import { type Run, taskOf, tasksOf } from './run.ts';
import type { Feedback, Work } from './submission.ts';
import { isClosed, type Task } from './task.ts';

// With best of N, a task first gets N candidates. Each is a task of its own, which is written, committed and checked like
// any other, but is then held instead of reviewed. The task takes over the branch and the attempts of the one that wins.

/** What running each candidate's tests on the others has shown. */
export const comparisonSchema = z.object({
  /** The run's head when they were compared. */
  base: z.string(),
  /** A commit with the files of `base`, whose parents are the anonymous commits. Checking it out brings them along. */
  commit: z.string(),
  /** In the order in which a reviewer is shown them, which says nothing of their authors. */
  entries: z.array(
    z.object({
      taskId: z.string(),
      /** The commit that was submitted. */
      work: z.string(),
      /** The same change on top of `base`, in a commit that names no author. */
      anonymous: z.string(),
      /** How many lines it adds and removes. */
      lines: z.int(),
      /** The other candidates whose tests it passes, and those whose tests it fails. */
      passes: z.array(z.string()),
      fails: z.array(z.string()),
    }),
  ),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const choiceSchema = z.object({
  winnerId: z.string(),
  /** `code`, `user` or a reviewer's id. */
  by: z.string(),
  reason: z.string(),
});
export type Choice = z.infer<typeof choiceSchema>;

/** The candidates of one task. */
export interface Candidates {
  ids: string[];
  comparison?: Comparison;
  /** True once one has been chosen, or all have been given up. */
  ended: boolean;
  choice?: Choice;
}

/** What a task has if it is a candidate. */
export interface Candidacy {
  /** The id of the task that it is a candidate for. */
  of: string;
  startedAt?: number;
  submittedAt?: number;
}

/** The id under which agents, hooks and commits know the task. A candidate is not told that it has rivals. */
export const publicId = (task: Task): string => task.candidate?.of ?? task.id;

/** The tasks that somebody declared, which leaves out candidates. */
export const declaredTasks = (run: Run): Task[] => tasksOf(run).filter((task) => !task.candidate);

export const candidatesOf = (run: Run, task: Task): Task[] => task.candidates?.ids.map((id) => taskOf(run, id)) ?? [];

export const isUndecided = (task: Task): boolean => task.candidates?.ended === false;

export const areRivals = (a: Task, b: Task): boolean => a.candidate !== undefined && a.candidate.of === b.candidate?.of;

/** The agents that have worked on the task's candidates, or on its rivals if it is one itself. */
export const candidateAuthors = (run: Run, task: Task): string[] =>
  candidatesOf(run, taskOf(run, publicId(task))).flatMap(({ agentId }) => agentId ?? []);

/** How many agents are to try a task that has not started. A task that was given to one agent gets no candidates. */
export function triesOf(run: Run, task: Task): number {
  if (task.candidate || task.starts > 0 || task.agentId || run.shared || !run.kind.usesRepository) return 1;
  return task.bestOf ?? run.settings.limits.bestOf;
}

export const hasFinished = (candidate: Task): boolean => candidate.phase === 'held' || isClosed(candidate);

/** Why a held candidate could not land as it is, if anything was found. */
export const faultOf = (candidate: Task): Feedback | undefined => currentAttempt(candidate).feedback;

export const submittedWork = (candidate: Task): Work | undefined => submissionOf(candidate)?.work;

export const isEmpty = (candidate: Task): boolean => submittedWork(candidate)?.files.length === 0;

/**
 * The candidates that the checks and the evidence leave. One that alters what the tests demand is left only if no green
 * one does without that, and one that changes nothing only if all do.
 */
export function finalistsOf(run: Run, task: Task): Task[] {
  const held = candidatesOf(run, task).filter(({ phase }) => phase === 'held');
  const green = held.filter((candidate) => !faultOf(candidate) && (!isEmpty(candidate) || held.every(isEmpty)));
  const clean = green.filter((candidate) => openFindings(candidate).length === 0);
  return clean.length > 0 ? clean : green;
}

/** The comparison of the task's finalists, unless their work has changed since. */
export function currentComparison(run: Run, task: Task): Comparison | undefined {
  const comparison = task.candidates?.comparison;
  if (!comparison || task.phase === 'open' || !candidatesOf(run, task).every(hasFinished)) return undefined;
  const commits = finalistsOf(run, task).map((finalist) => submittedWork(finalist)?.commit);
  const { entries } = comparison;
  return entries.length === commits.length && entries.every(({ work }) => commits.includes(work))
    ? comparison
    : undefined;
}

/** The finalists that are yet to be compared. There are none while a candidate is at work, or if only one is left. */
export function finalistsToCompare(run: Run, task: Task): Task[] {
  if (!isUndecided(task) || task.phase !== 'open' || task.paused) return [];
  const finalists = candidatesOf(run, task).every(hasFinished) ? finalistsOf(run, task) : [];
  return finalists.length > 1 ? finalists : [];
}

/** The letter by which a reviewer knows the entry at this index. */
export const labelOf = (index: number): string => String.fromCharCode(65 + index);
