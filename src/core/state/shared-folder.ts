import { covers } from '../base/paths.ts';
import { fromProject } from '../base/project.ts';
import { workOf } from './attempt.ts';
import { type Run, tasksOf } from './run.ts';
import { isClosed, type Task } from './task.ts';

/** Says whose each changed file of the shared folder is. The first entry that covers it decides. */
export type Claims = { paths: string[]; mine: boolean }[];

/** One task's stake in the shared folder. */
export interface Share {
  head: string;
  /** Absent for an agent that only reads. */
  branch?: string;
  claims: Claims;
}

/** These would undo, or take along, what others have not yet submitted. */
export const NOT_IN_SHARED = 'stash reset checkout switch restore clean commit merge rebase'
  .split(' ')
  .map((verb) => `git ${verb}`);

export const isMine = (claims: Claims, path: string): boolean =>
  claims.find(({ paths }) => paths.some((pattern) => covers(pattern, path)))?.mine ?? false;

/**
 * Locks count first, then what was written or submitted, then declared files. A file that nobody claims goes to a task
 * that claims nothing or works alone, so the last to be submitted takes whatever is left.
 */
export function shareOf(run: Run, task: Task | undefined): Share {
  if (!task) return { head: run.head, claims: [] };
  const locks = (own: boolean) =>
    [...run.locks.values()].flatMap(({ taskId, path }) => ((taskId === task.id) === own ? [path] : []));
  const others = tasksOf(run).filter((other) => other !== task && other.inFolder);
  const written = (writer: Task) => [
    ...writer.claimed,
    ...(workOf(writer)?.files ?? []).map((path) => fromProject(run.project, path)),
  ];
  const sweeps =
    (task.claimed.length + task.files.length === 0 && !isClosed(task)) ||
    others.every(({ phase }) => phase !== 'working');
  const claims = [
    { paths: locks(true), mine: true },
    { paths: locks(false), mine: false },
    { paths: written(task), mine: true },
    { paths: others.flatMap(written), mine: false },
    { paths: task.files, mine: true },
    { paths: others.flatMap(({ files }) => files), mine: false },
    { paths: ['**'], mine: sweeps },
  ];
  return { head: run.head, branch: task.branch, claims };
}

export const isUnclaimed = (claims: Claims, path: string): boolean =>
  !claims.slice(0, -1).some(({ paths }) => paths.some((pattern) => covers(pattern, path)));

/** Tasks that have ended without landing, and whose changes must leave the shared folder before anything else starts. */
export const toEvict = (run: Run): Task[] =>
  run.shared ? tasksOf(run).filter((task) => task.inFolder && isClosed(task)) : [];
