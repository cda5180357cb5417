import { modelSpecOf } from '../base/models.ts';
import { type Attempt, countedAttempts } from './attempt.ts';
import { ladderOf } from './roster.ts';
import type { Run } from './run.ts';
import type { Task } from './task.ts';

/** A task's move to the next model of its role's ladder. */
export interface Escalation {
  /** The number of the first attempt on that model. */
  attempt: number;
  model: string;
  why: string;
}

const namedModel = (run: Run, task: Task) => run.kind.modelFor?.(run, task) ?? task.cast;

/** The models of the ladder from the task's present one up. One that names its model, or its agent, has no ladder. */
function rungsLeft(run: Run, task: Task): string[] {
  if (namedModel(run, task) || task.delegatedBy) return [];
  const ladder = ladderOf(run.roster, task.role).map(modelSpecOf);
  return ladder.slice(Math.min(task.escalations?.length ?? 0, ladder.length - 1));
}

/** The model for the task's author, unless that is left to the role's preferences. */
export const modelForTask = (run: Run, task: Task): string | undefined =>
  namedModel(run, task) ?? rungsLeft(run, task)[0];

/** The model that would take over from the task's present one. */
export const nextModel = (run: Run, task: Task): string | undefined => rungsLeft(run, task)[1];

/** The attempts that count towards `limits.attempts`. Each model of a ladder has that many. The first of a `sync` is no agent's. */
export function attemptsOnModel(task: Task): Attempt[] {
  const first = task.escalations?.at(-1)?.attempt ?? (task.merges ? 2 : 1);
  const sinceEscalation = task.attempts.slice(first - 1);
  return countedAttempts(task).filter((attempt) => sinceEscalation.includes(attempt));
}

/** True during the first attempt after a move up the ladder. */
export const hasJustEscalated = (task: Task): boolean => task.escalations?.at(-1)?.attempt === task.attempts.length;
