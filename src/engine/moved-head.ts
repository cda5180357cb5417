import { existsSync } from 'node:fs';
import type { MovedHead } from '../core/base/outcomes.ts';
import type { Event } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { tasksOf } from '../core/state/run.ts';
import { changesHeldBy, commitsOnlyIn, type LandedCommit } from '../git/history.ts';
import { gitSettings } from '../git/settings.ts';

const landedTasks = (run: Run) =>
  tasksOf(run).flatMap(({ id, phase, commit }) => (phase === 'done' && commit ? [{ id, commit }] : []));

/** The landed tasks that these commits hold, in their order. A task that was rebased or squashed is known by its trailer. */
function tasksIn(run: Run, commits: LandedCommit[]): string[] {
  const landed = landedTasks(run);
  return commits.flatMap(({ commit, taskIds }) =>
    landed.filter((task) => task.commit === commit || taskIds.includes(task.id)).map(({ id }) => id),
  );
}

/** Finds the landed tasks that the run's branch lacks, now that somebody else has moved it to `commit`. */
export async function movedHead(run: Run, commit: string): Promise<MovedHead> {
  const { git } = await gitSettings(run.project);
  const named = tasksIn(run, await commitsOnlyIn(git, commit, run.base));
  const landed = landedTasks(run);
  const held = await changesHeldBy(
    git,
    run.base,
    commit,
    landed.map((task) => task.commit),
  );
  const missing = landed.filter((task) => !named.includes(task.id) && !held.includes(task.commit)).map(({ id }) => id);
  // The old tip gives the order in which they landed, unless git has deleted that commit since.
  const lost = (await git.hasCommit(run.head)) ? tasksIn(run, await commitsOnlyIn(git, run.head, commit)) : [];
  return { commit, missing: [...new Set([...lost, ...run.missing, ...missing])].filter((id) => missing.includes(id)) };
}

/** Returns the event to record if somebody else has moved the run's branch. A deleted branch gives no event. */
export async function readHead(run: Run): Promise<Event[]> {
  if (!run.kind.usesRepository || !existsSync(run.project.root) || !existsSync(run.project.gitDir)) return [];
  const { git } = await gitSettings(run.project);
  const tip = await git.commitOf(`refs/heads/${run.branch}`);
  return tip && tip !== run.head ? [{ type: 'head.moved', ...(await movedHead(run, tip)) }] : [];
}
