import { EventEmitter, once } from 'node:events';
import { decide, type Outcome } from '../core/commands/decide.ts';
import { type Event, evolve } from '../core/events.ts';
import type { Run } from '../core/state.ts';
import { allowance } from './allowance.ts';
import { libraryOf } from './background.ts';
import type { Services } from './services.ts';
import { Trail } from './trail.ts';

/** One run's state, kept equal to its journal: a fact is written before it is applied. */
export class Ledger {
  readonly run: Run;
  readonly trail: Trail;
  readonly #services: Services;
  readonly #admit = allowance(600);
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(services: Services, run: Run) {
    this.#services = services;
    this.run = run;
    this.trail = new Trail(services, run);
  }

  record(events: readonly Event[]): void {
    if (events.length === 0) return;
    for (const entry of this.#services.journal.append(this.run.id, this.run.seq, Date.now(), events)) {
      evolve(this.run, entry);
      this.trail.note(entry);
    }
    this.trail.changed();
    this.announce();
  }

  /** Decides only: the caller records the outcome's events. */
  decide(by: string, name: string, args: unknown): Outcome {
    const now = Date.now();
    return decide(this.run, {
      by,
      name,
      args,
      now,
      library: libraryOf(this.#services, this.run),
      admit: (command) => this.#admit(`${by} ${command}`, now),
    });
  }

  announce(): void {
    this.#changes.emit('change');
  }

  /** Resolves at the next change, or when the signal aborts. */
  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#changes, 'change', { signal }).catch(() => {});
  }
}
