import { setTimeout as sleep } from 'node:timers/promises';
import { DEVELOPER, LEAD } from '../core/base/roles.ts';
import { isFinished, parallelTasks, type Run } from '../core/state/run.ts';
import { log } from '../log/log.ts';
import type { RunResources } from './effects/effect-context.ts';
import { placeOf, setupFor } from './effects/effect-context.ts';

const MAX_SPARES = 4;

/** The lead has the machine to itself for this long, to start its tools. */
const DELAY_MS = 1000;

/** True while the lead plans or the user reviews the plan, and no other agent has been created. */
function isPlanning({ agents, planReview }: Run): boolean {
  const lead = agents.get(LEAD);
  if (!lead || agents.size > 1) return false;
  return lead.turn?.sent === true || (planReview !== undefined && lead.turns > 0);
}

/**
 * Checks out and sets up the first developers' worktrees while the lead plans, so that their tasks can start at once.
 * Nothing of this is in the journal: an agent's own `prepare` finds the work done, or does what is left of it.
 */
export class SpareWorktrees {
  readonly #resources: RunResources;
  readonly #control = new AbortController();
  readonly #names: string[] = [];
  #preparing?: Promise<void>;

  constructor(resources: RunResources) {
    this.#resources = resources;
  }

  /** Call it after each change of the run. It starts at most once. */
  startIfPlanning(): void {
    const { run, services } = this.#resources;
    if (this.#preparing || !run.kind.usesRepository || run.shared || !isPlanning(run)) return;
    // On a cluster it is not known yet which machine an agent will get.
    if (services.cluster.workers().length > 0) return;
    this.#preparing = this.#prepareInTurn().catch((error) => {
      if (!this.#control.signal.aborted) log.error('preparing a spare worktree failed', error, { runId: run.id });
    });
  }

  /** Ends the work. If the run has finished, it also removes the worktrees that no agent has needed. */
  async close(): Promise<void> {
    const { run, services } = this.#resources;
    this.#control.abort();
    await this.#preparing;
    const unused = isFinished(run) ? this.#names.filter((name) => !run.agents.has(name)) : [];
    await Promise.all(unused.map((name) => services.host.remove(placeOf(run, name))));
  }

  /** One at a time, so that the first is ready early, and little is wasted on a plan that needs few agents. */
  async #prepareInTurn(): Promise<void> {
    const { run, services } = this.#resources;
    const { signal } = this.#control;
    await sleep(DELAY_MS, undefined, { signal });
    for (let number = 1; number <= Math.min(MAX_SPARES, parallelTasks(run)); number++) {
      const commit = run.head;
      const setup = await setupFor(this.#resources, commit);
      // Nothing is awaited between this test and `prepare`, so an agent's own checkout always comes after ours.
      if (!isPlanning(run)) return;
      const name = `${DEVELOPER}-${number}`;
      this.#names.push(name);
      const prepared = await services.host.prepare(placeOf(run, name), { kind: 'detached', commit }, setup, signal);
      if (prepared.setupFailure) return;
    }
  }
}
