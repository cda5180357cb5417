import { NotFound } from '../core/base/errors.ts';
import { oneLine } from '../core/base/text.ts';
import type { Run } from '../core/state/run.ts';
import { syncedCommits, taskOf, tasksOf } from '../core/state/run.ts';
import type { Task } from '../core/state/task.ts';
import { rangeOfTask, readDiff } from '../git/diff.ts';
import { gitSettings } from '../git/settings.ts';
import { candidateReports, holderOfWork } from '../views/candidates.ts';
import { assertHasBranch } from './has-branch.ts';

const MAX_DIFF_CHARS = 8_000_000;

/** `at` names an earlier commit of the run or task, and `head` the run's head at that time. */
interface Moment {
  at?: string;
  head?: string;
}

/** What the base branch held at the last `sync` before `to` is left out. */
async function runPatch(run: Run, to: string): Promise<string> {
  const { git } = await gitSettings(run.project);
  for (const synced of syncedCommits(run).toReversed()) {
    if (await git.contains(to, synced)) return readDiff(run.project, synced, to);
  }
  return readDiff(run.project, run.base, to);
}

async function taskPatch(run: Run, task: Task, { at, head = run.head }: Moment): Promise<string> {
  const tasks = tasksOf(run).map((each) => ({ id: each.id, candidates: candidateReports(run, each) }));
  const { from, to } = await rangeOfTask(run.project, head, taskOf(run, holderOfWork(tasks, task.id)), at);
  return readDiff(run.project, from, to);
}

/** The changes that the run has landed. With `taskId`, those of one task: as it landed, or else as it is on its branch. */
export async function diffOf(run: Run, taskId?: string, moment: Moment = {}): Promise<{ patch: string; cut: boolean }> {
  assertHasBranch(run);
  const task = taskId === undefined ? undefined : run.tasks.get(taskId);
  if (taskId !== undefined && !task) throw new NotFound(`There is no task "${oneLine(taskId, 100)}".`);
  const patch = await (task ? taskPatch(run, task, moment) : runPatch(run, moment.at ?? run.head));
  return { patch: patch.slice(0, MAX_DIFF_CHARS), cut: patch.length > MAX_DIFF_CHARS };
}
