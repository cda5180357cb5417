import type { Entry } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { evolve } from '../kinds/kinds.ts';

/** A snapshot of the run is kept after every this many events. */
const SNAPSHOT_INTERVAL = 2000;

/** A run's kind holds functions and never changes, so it is shared and not copied. */
const copyOf = ({ kind, ...state }: Run): Run => ({ ...structuredClone(state), kind });

/** Gives the state of a run at any time, by applying its events up to then. Snapshots make going back fast. */
export class Replay {
  readonly #entries: readonly Entry[];
  readonly #snapshots: Run[] = [];
  #run?: Run;

  /** The caller may keep appending to `entries`. */
  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  /** The run at that time. The next call may change the returned object. */
  at(time: number): Run | undefined {
    const wanted = Math.max(1, this.#entries.findLastIndex(({ at }) => at <= time) + 1);
    const copy = this.#snapshots.findLast(({ seq }) => seq <= wanted);
    const seq = this.#run?.seq ?? 0;
    if (seq > wanted || (copy?.seq ?? 0) > seq + SNAPSHOT_INTERVAL) this.#run = copy && copyOf(copy);
    for (const entry of this.#entries.slice(this.#run?.seq ?? 0, wanted)) {
      this.#run = evolve(this.#run, entry);
      if (entry.seq === (this.#snapshots.length + 1) * SNAPSHOT_INTERVAL) this.#snapshots.push(copyOf(this.#run));
    }
    return this.#run;
  }
}
