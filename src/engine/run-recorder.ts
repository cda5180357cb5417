import { EventEmitter, once } from 'node:events';
import { decide, type Outcome } from '../core/commands/decide.ts';
import type { Event } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { COMMANDS, evolve } from '../kinds/kinds.ts';
import { libraryOf } from './background.ts';
import { rateLimiter } from './rate-limit.ts';
import { RunFiles } from './run-files.ts';
import type { Services } from './services.ts';

/** One run's state, kept equal to its journal: a fact is written before it is applied. */
export class RunRecorder {
  readonly run: Run;
  readonly files: RunFiles;
  readonly #services: Services;
  readonly #admit = rateLimiter(600);
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(services: Services, run: Run) {
    this.#services = services;
    this.run = run;
    this.files = new RunFiles(services, run);
  }

  record(events: readonly Event[]): void {
    if (events.length === 0) return;
    for (const entry of this.#services.journal.append(this.run.id, this.run.seq, Date.now(), events)) {
      evolve(this.run, entry);
      this.files.note(entry);
    }
    this.files.changed();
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
      allCommands: COMMANDS,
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
