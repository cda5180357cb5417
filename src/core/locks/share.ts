import type { Agent } from '../crew/agent.ts';
import { covers } from '../paths.ts';
import { fromProject } from '../project.ts';
import { type Run, tasksOf } from '../state.ts';
import type { Task } from '../tasks/task.ts';

/** Says whose each changed file of the shared folder is. The first entry that covers it decides. */
export type Claims = { paths: string[]; mine: boolean }[];

/** One agent's stake in the shared folder. */
export interface Share {
  head: string;
  /** The branch of the task that it has in hand, or has yet to save. */
  branch?: string;
  claims: Claims;
  /** Its own locks alone. */
  locked: string[];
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
export function shareOf(run: Run, agent: Agent): Share {
  const taskId = agent.unsaved ?? (agent.job?.kind === 'work' ? agent.job.taskId : undefined);
  const task = taskId === undefined ? undefined : run.tasks.get(taskId);
  const locks = (own: boolean) =>
    [...run.locks.values()].flatMap(({ holder, path }) => ((holder === agent.id) === own ? [path] : []));
  const locked = locks(true);
  if (!task) return { head: run.head, claims: [], locked };

  const others = tasksOf(run).filter((other) => other !== task && other.starts > 0 && other.phase !== 'done');
  const written = ({ claimed, work }: Task) => [
    ...claimed,
    ...(work?.files ?? []).map((path) => fromProject(run.project, path)),
  ];
  const sweeps = task.claimed.length + task.files.length === 0 || others.every(({ phase }) => phase !== 'working');
  const claims = [
    { paths: locked, mine: true },
    { paths: locks(false), mine: false },
    { paths: written(task), mine: true },
    { paths: others.flatMap(written), mine: false },
    { paths: task.files, mine: true },
    { paths: others.flatMap(({ files }) => files), mine: false },
    { paths: ['**'], mine: sweeps },
  ];
  return { head: run.head, branch: task.branch, claims, locked };
}
