import { EventEmitter, once } from 'node:events';
import { commandNamed } from '../core/commands/command.ts';
import { decide, MAX_CALLS_PER_MINUTE, type Outcome, unwrapCall } from '../core/commands/decide.ts';
import type { Event } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { COMMANDS, evolve } from '../kinds/kinds.ts';
import { log } from '../log/log.ts';
import { projectKnowledge } from './agents/background.ts';
import { keepAttachments } from './attachments.ts';
import { rateLimiter } from './rate-limit.ts';
import { RunFiles } from './run-files.ts';
import type { Services } from './services.ts';

/** The name of the command that a call means. An unknown name is the caller's own text, so it is not returned. */
function knownName(name: string, args: unknown): string | undefined {
  return commandNamed(COMMANDS, unwrapCall({ name, args })?.name ?? '')?.name;
}

/** Keeps one run's state equal to its journal, by writing each event before it is applied. */
export class RunRecorder {
  readonly run: Run;
  readonly files: RunFiles;
  readonly #services: Services;
  readonly #withinRateLimit = rateLimiter(MAX_CALLS_PER_MINUTE);
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(services: Services, run: Run) {
    this.#services = services;
    this.run = run;
    this.files = new RunFiles(services, run);
  }

  record(events: readonly Event[]): void {
    if (events.length === 0) return;
    keepAttachments(this.#services, this.run.id, events);
    for (const entry of this.#services.journal.append(this.run.id, this.run.seq, Date.now(), events)) {
      evolve(this.run, entry);
      this.files.onEvent(entry);
    }
    this.files.scheduleRefresh();
    this.notifyChanged();
  }

  /** Decides a command without changing the run. The caller records the outcome's events. */
  decide(by: string, name: string, args: unknown): Outcome {
    const now = Date.now();
    const outcome = decide(this.run, {
      by,
      name,
      args,
      now,
      allCommands: COMMANDS,
      library: projectKnowledge(this.#services, this.run),
      admit: (command) => this.#withinRateLimit(`${by} ${command}`, now),
    });
    log.info('command', {
      runId: this.run.id,
      by,
      name: knownName(name, args),
      outcome: outcome.ok ? 'ok' : outcome.code,
    });
    return outcome;
  }

  /** Wakes all who wait in `nextChange`. */
  notifyChanged(): void {
    this.#changes.emit('change');
  }

  /** Resolves at the next change, or when the signal aborts. */
  async nextChange(signal: AbortSignal): Promise<void> {
    await once(this.#changes, 'change', { signal }).catch(() => {});
  }
}
