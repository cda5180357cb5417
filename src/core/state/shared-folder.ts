import { covers } from '../base/paths.ts';
import { fromProject } from '../base/project.ts';
import { workOf } from './attempt.ts';
import { type Run, tasksOf } from './run.ts';
import { isClosed, type Task } from './task.ts';

/** Says which changed files of the shared folder belong to a task. The first entry that covers a file decides. */
export type Claims = { paths: string[]; mine: boolean }[];

/** What the host needs to know to tell one task's changes in the shared folder from those of other tasks. */
export interface FolderOwnership {
  head: string;
  /** Absent for an agent that only reads. */
  branch?: string;
  claims: Claims;
}

/**
 * Git commands that are denied in a shared folder, because they would undo or commit other agents' unsubmitted work.
 */
export const DENIED_IN_SHARED_FOLDER = 'stash reset checkout switch restore clean commit merge rebase'
  .split(' ')
  .map((verb) => `git ${verb}`);

export const isMine = (claims: Claims, path: string): boolean =>
  claims.find(({ paths }) => paths.some((pattern) => covers(pattern, path)))?.mine ?? false;

/**
 * Works out which files of the shared folder belong to a task. Locks count first, then files that were written or
 * submitted, then declared files. An unclaimed file goes to a task that claims nothing or works alone, so the last task
 * to be submitted takes whatever is left.
 */
export function folderOwnershipOf(run: Run, task: Task | undefined): FolderOwnership {
  if (!task) return { head: run.head, claims: [] };
  const locks = (own: boolean) =>
    [...run.locks.values()].flatMap(({ taskId, path }) => ((taskId === task.id) === own ? [path] : []));
  const others = tasksOf(run).filter((other) => other !== task && other.inSharedFolder);
  const written = (writer: Task) => [
    ...writer.claimed,
    ...(workOf(writer)?.files ?? []).map((path) => fromProject(run.project, path)),
  ];
  const takesUnclaimed =
    (task.claimed.length + task.files.length === 0 && !isClosed(task)) ||
    others.every(({ phase }) => phase !== 'working');
  const claims = [
    { paths: locks(true), mine: true },
    { paths: locks(false), mine: false },
    { paths: written(task), mine: true },
    { paths: others.flatMap(written), mine: false },
    { paths: task.files, mine: true },
    { paths: others.flatMap(({ files }) => files), mine: false },
    { paths: ['**'], mine: takesUnclaimed },
  ];
  return { head: run.head, branch: task.branch, claims };
}

/** True if only the last entry of `claims`, which matches every file, covers this path. */
export const isUnclaimed = (claims: Claims, path: string): boolean =>
  !claims.slice(0, -1).some(({ paths }) => paths.some((pattern) => covers(pattern, path)));

/** Tasks that have ended without landing, and whose changes must leave the shared folder before anything else starts. */
export const tasksToEvict = (run: Run): Task[] =>
  run.shared ? tasksOf(run).filter((task) => task.inSharedFolder && isClosed(task)) : [];
