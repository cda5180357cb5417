import type { Candidate } from '../../core/base/outcomes.ts';
import { workOf } from '../../core/state/attempt.ts';
import { taskOf } from '../../core/state/run.ts';
import type { TaskContext } from './effect-context.ts';

type Merged = Candidate['merged'];

const keyOf = ({ run }: TaskContext, parent: string, taskId: string) =>
  JSON.stringify([parent, taskId, workOf(taskOf(run, taskId))?.commit]);

/**
 * Builds a run's candidates. The search for a bad task asks for parts of the red candidate, which has a commit for each
 * task already, so those are not merged, settled and signed again. A restart only costs building them anew.
 */
export class BuiltCandidates {
  /** Each task's commit, by the commit under it. */
  readonly #commits = new Map<string, Merged[number]>();

  /** Called for each batch that is no part of a search, since a task's trailers may change while it is out of the queue. */
  forget(): void {
    this.#commits.clear();
  }

  /** Puts these tasks on the head, in this order. */
  async build(context: TaskContext, taskIds: string[]): Promise<Candidate> {
    const { run, services, signal } = context;
    const merged = this.#find(context, taskIds);
    if (merged) return { merged, conflicts: [] };
    const candidate = await services.landing.build(run, taskIds, services, signal);
    if (!signal.aborted && !candidate.unmarked) this.#remember(context, candidate.merged);
    return candidate;
  }

  #find(context: TaskContext, taskIds: string[]): Merged | undefined {
    const merged: Merged = [];
    for (const taskId of taskIds) {
      const entry = this.#commits.get(keyOf(context, merged.at(-1)?.commit ?? context.run.head, taskId));
      if (!entry) return undefined;
      merged.push(entry);
    }
    return merged;
  }

  #remember(context: TaskContext, merged: Merged): void {
    let parent = context.run.head;
    for (const entry of merged) {
      if (!entry.commit) continue;
      this.#commits.set(keyOf(context, parent, entry.taskId), entry);
      parent = entry.commit;
    }
  }
}
