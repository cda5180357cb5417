import type { Config } from '../config/schema.ts';
import { NotFound } from '../core/base/errors.ts';
import { USER } from '../core/base/roles.ts';
import { oneLine } from '../core/base/text.ts';
import type { Event } from '../core/events/event.ts';
import { driverEnded, processesEnded } from '../core/rules/processes.ts';
import type { Approval } from '../core/state/approval.ts';
import type { Database } from '../store/database.ts';
import { createServices, type ServiceOptions } from './create-services.ts';
import { RunDriver } from './run-driver.ts';
import { RunRecorder } from './run-recorder.ts';
import type { Services } from './services.ts';

/** Journals tell a pause of all runs from any other only by these last words, so they must never change. */
const LIFTS_ALL = '`flightdeck resume --all` lifts that.';

export const ALL_PAUSED = { reason: `This run was paused along with all others. The app's top bar or ${LIFTS_ALL}` };

export const isPauseOfAll = ({ summary }: Approval): boolean => summary.endsWith(LIFTS_ALL);

export const unknownRun = (runId: string) =>
  new NotFound(`There is no run "${oneLine(runId, 100)}". \`flightdeck runs\` lists them.`);

/** Keeps track of the runs that this process drives, and loads the others from their journals. */
export class RunRegistry {
  readonly services: Services;
  readonly drivers = new Map<string, RunDriver>();
  /** Why a run is not being driven, where the reason is not in its journal. */
  readonly failures = new Map<string, string>();
  readonly #pending = new Set<Promise<unknown>>();

  constructor(db: Database, options: ServiceOptions) {
    this.services = createServices(db, this.drivers, options);
  }

  /** The recorder of a driven run, or else a new one. Don't keep it across an `await`: another may have written since. */
  recorder(runId: string): RunRecorder {
    const driver = this.drivers.get(runId);
    if (driver) return driver.recorder;
    const run = this.services.journal.load(runId);
    if (!run) throw unknownRun(runId);
    const recorder = new RunRecorder(this.services, run);
    const aliveAt = () => this.services.transcripts.lastItemAt(runId);
    // After a failure the journal may still be unwritable, and the run must stay readable.
    if (!this.failures.has(runId)) recorder.record(driverEnded(run, aliveAt, true));
    return recorder;
  }

  /** Records events for a run, whether or not it is driven. They must have been decided without an `await` since. */
  record(runId: string, events: Event[]): void {
    const driver = this.drivers.get(runId);
    if (driver) driver.update(() => events);
    else this.recorder(runId).record(events);
  }

  pauseIfAllPaused(recorder: RunRecorder): void {
    if (this.services.preferences.paused) recorder.record(recorder.decide(USER, 'pause_run', ALL_PAUSED).events);
  }

  /** Starts a driver for the run, unless this process is shutting down. */
  drive(recorder: RunRecorder, config: Config, attended = false): void {
    const { run } = recorder;
    const { shutdown, cluster, watchers } = this.services;
    if (shutdown.signal.aborted) return;
    recorder.record([...processesEnded(run, true), ...cluster.reclaimAgents(run)]);
    const driver = new RunDriver(recorder, config, this.services, () => [...this.drivers.values()]);
    this.drivers.set(run.id, driver);
    this.failures.delete(run.id);
    void driver.ended.then(() => {
      this.drivers.delete(run.id);
      if (driver.failure) this.failures.set(run.id, driver.failure);
      recorder.notifyChanged();
      watchers.emit('driven', run.id);
    });
    if (attended) driver.attend();
    driver.update();
    watchers.emit('driven', run.id);
  }

  /** Makes `idle` wait for work that no driver does. */
  track<T>(work: Promise<T>): Promise<T> {
    this.#pending.add(work);
    return work.finally(() => this.#pending.delete(work));
  }

  /** Resolves when no run is driven and no tracked work is left. */
  async idle(): Promise<void> {
    while (this.drivers.size + this.#pending.size > 0) {
      await Promise.allSettled([...this.#pending, ...Array.from(this.drivers.values(), (driver) => driver.ended)]);
      // Whoever waited for that work may now start a driver.
      await new Promise(setImmediate);
    }
  }
}
