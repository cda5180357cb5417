import type { Entry } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { evolve } from '../kinds/kinds.ts';

const STRIDE = 2000;

/** A run's kind holds functions and never changes, so it is shared and not copied. */
const copyOf = ({ kind, ...state }: Run): Run => ({ ...structuredClone(state), kind });

/** The run as it was at any time: the same fold, stopped early. Copies kept on the way make going back quick. */
export class Replay {
  readonly #entries: readonly Entry[];
  /** The run after each multiple of the stride. */
  readonly #copies: Run[] = [];
  #run?: Run;

  /** The journal may still grow. */
  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  /** The result is changed by the next call. */
  at(time: number): Run | undefined {
    const wanted = Math.max(1, this.#entries.findLastIndex(({ at }) => at <= time) + 1);
    const copy = this.#copies.findLast(({ seq }) => seq <= wanted);
    const seq = this.#run?.seq ?? 0;
    if (seq > wanted || (copy?.seq ?? 0) > seq + STRIDE) this.#run = copy && copyOf(copy);
    for (const entry of this.#entries.slice(this.#run?.seq ?? 0, wanted)) {
      this.#run = evolve(this.#run, entry);
      if (entry.seq === (this.#copies.length + 1) * STRIDE) this.#copies.push(copyOf(this.#run));
    }
    return this.#run;
  }
}
