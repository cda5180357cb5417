import type { Config } from '../config/schema.ts';
import { messageOf } from '../core/base/errors.ts';
import type { Outcome } from '../core/commands/decide.ts';
import { plan } from '../core/effects/plan.ts';
import { isWaiting } from '../core/effects/waiting.ts';
import type { Event } from '../core/events/event.ts';
import { advance } from '../core/rules/advance.ts';
import { driverEnded } from '../core/rules/processes.ts';
import type { RuleContext } from '../core/rules/rule.ts';
import { wantingProcess } from '../core/rules/turns.ts';
import { agentsOf, maxAgents } from '../core/state/run.ts';
import { log } from '../log/log.ts';
import type { RunResources } from './effects/effect-context.ts';
import { placeOf } from './effects/effect-context.ts';
import { EffectRunner } from './effects/effect-runner.ts';
import { createRunResources } from './effects/run-resources.ts';
import { saveWork } from './effects/save.ts';
import type { RunRecorder } from './run-recorder.ts';
import type { Services } from './services.ts';
import { SpareWorktrees } from './spare-worktrees.ts';

/** How long a person counts as present after their terminal last polled for events. */
const ATTENDANCE_MS = 15_000;

/** `setTimeout` fires at once if it is given a delay that does not fit in 31 bits. */
const MAX_TIMER_MS = 2 ** 30;

/**
 * Drives one run. After each change it applies the rules, and starts the effects that the new state calls for, whose
 * results are the next changes. It closes when the run finishes, is stopped, or waits for a person who is not there.
 */
export class RunDriver {
  readonly recorder: RunRecorder;
  /** Resolves once nothing of the run is left running and its work is saved. */
  readonly ended: Promise<void>;
  /** Replaced when a run is resumed while it is being driven. */
  config: Config;
  /** Why it had to stop, where that could not be written to the journal. */
  failure?: string;

  readonly #services: Services;
  readonly #allDrivers: () => RunDriver[];
  readonly #resources: RunResources;
  readonly #effects: EffectRunner;
  readonly #spares: SpareWorktrees;
  #beginCleanUp = () => {};
  #closing = false;
  #timer?: NodeJS.Timeout;
  #attendedUntil = 0;
  /** An agent needs a process, and the limit on processes has been reached. */
  #waitingForSlot = false;

  constructor(recorder: RunRecorder, config: Config, services: Services, allDrivers: () => RunDriver[]) {
    this.recorder = recorder;
    this.config = config;
    this.#services = services;
    this.#allDrivers = allDrivers;
    this.#resources = createRunResources(this, services);
    this.#effects = new EffectRunner(this.#resources, (getEvents) => this.update(getEvents));
    this.#spares = new SpareWorktrees(this.#resources);
    recorder.files.rebuild({ driven: true });
    this.ended = new Promise<void>((resolve) => {
      this.#beginCleanUp = resolve;
    }).then(() => this.#cleanUp());
    services.cluster.reconnectAgents(recorder.run, this.#resources.connect);
  }

  get closing(): boolean {
    return this.#closing;
  }

  /** Whether a person is there to answer a question. */
  get attended(): boolean {
    return this.#services.watchers.present || Date.now() < this.#attendedUntil;
  }

  /** When each agent last sent any output. */
  get heardAt(): Map<string, number> {
    return new Map(Array.from(this.#resources.connections, ([agentId, connection]) => [agentId, connection.heardAt]));
  }

  /** Notes that a person is watching this run in a terminal. */
  attend(): void {
    this.#attendedUntil = Date.now() + ATTENDANCE_MS;
  }

  command(by: string, name: string, args: unknown): Outcome {
    const outcome = this.recorder.decide(by, name, args);
    this.update(() => outcome.events);
    return this.failure ? { ok: false, code: 'refused', text: this.failure, events: [] } : outcome;
  }

  /**
   * Records the events, if any, and then advances the run. Every change to a driven run comes through here.
   * It never throws: an error, in `getEvents` too, closes this driver and leaves other runs alone.
   */
  update(getEvents: () => Event[] = () => []): void {
    if (this.failure) return;
    try {
      const processesBefore = this.#processCount();
      this.recorder.record(getEvents());
      if (this.#closing) return;
      const wasWaitingForSlot = this.#waitingForSlot;
      this.#advance();
      // Another run can use a slot that this one has freed, or free one that this one needs.
      const freedSlot = this.#processCount() < processesBefore;
      if (freedSlot || (this.#waitingForSlot && !wasWaitingForSlot)) this.#updateOtherRuns();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Closes the driver because the run's progress can't be recorded. */
  fail(error: unknown): void {
    const { id } = this.recorder.run;
    log.error('recording failed', error, { runId: id });
    this.failure ??=
      `Run ${id} had to stop, because its progress could not be recorded: ${messageOf(error)}. ` +
      `Check the disk that holds ${this.#services.stateDir}, then: flightdeck resume ${id}`;
    this.close();
  }

  /** Begins to end every process and save all work; `ended` says when that is done. An active run can be resumed. */
  close(): void {
    this.#services.cluster.onDriverClosing(this);
    this.#closing = true;
    this.#waitingForSlot = false;
    clearTimeout(this.#timer);
    this.#effects.abortAll();
    this.#beginCleanUp();
  }

  #processCount(): number {
    return agentsOf(this.recorder.run).filter((agent) => agent.process !== 'down').length;
  }

  /** How many more processes this run may start, under its own limit and the one that all runs share. */
  #freeSlots(): number {
    const ownLimit = maxAgents(this.recorder.run);
    const sharedLimit = Math.max(this.config.server.maxConcurrentAgents, ownLimit);
    const inAllRuns = this.#allDrivers().reduce((sum, driver) => sum + driver.#processCount(), 0);
    return Math.min(sharedLimit - inAllRuns, ownLimit - this.#processCount());
  }

  #updateOtherRuns(): void {
    for (const other of this.#allDrivers()) if (other !== this) queueMicrotask(() => other.update());
  }

  /** Applies the rules until none has more to record. Then starts the effects, and sets a timer for the next deadline. */
  #advance(): void {
    const { run } = this.recorder;
    const now = Date.now();
    let wakeAt = Number.POSITIVE_INFINITY;
    const reached = (time: number) => {
      if (time > now) wakeAt = Math.min(wakeAt, time);
      return time <= now;
    };
    const context = (): RuleContext => ({
      reached,
      room: this.#freeSlots(),
      othersWaiting: this.#allDrivers().some((driver) => driver !== this && driver.#waitingForSlot),
      machines: this.#services.cluster.machines(this),
    });

    for (let events = advance(run, context()); events.length > 0; events = advance(run, context())) {
      this.recorder.record(events);
    }
    this.#waitingForSlot = this.#freeSlots() <= 0 && wantingProcess(run, context()).length > 0;

    // Calling `reached` also sets the timer for the moment when the person no longer counts as present.
    if (run.mode !== 'active' || (isWaiting(run) && reached(this.#attendedUntil) && !this.attended)) {
      this.close();
      return;
    }
    this.#effects.reconcile(plan(run));
    this.#spares.startIfPlanning();
    clearTimeout(this.#timer);
    if (Number.isFinite(wakeAt)) this.#timer = setTimeout(() => this.update(), Math.min(wakeAt - now, MAX_TIMER_MS));
  }

  async #cleanUp(): Promise<void> {
    const { run } = this.recorder;
    const { host, cluster, transcripts, search } = this.#services;
    const halting = agentsOf(run).map((agent) => host.halt(placeOf(run, agent.id)));
    for (const result of await Promise.allSettled([...halting, ...this.#effects.running, this.#spares.close()])) {
      if (result.status === 'rejected') log.error('cleaning up failed', result.reason, { runId: run.id });
    }
    for (const connection of this.#resources.connections.values()) connection.flush();
    const warnings = await saveWork(run, host);
    const workersContinue = cluster.release(run);
    transcripts.flush();
    this.update(() => {
      search.catchUp();
      return [...driverEnded(run, Date.now, workersContinue), ...warnings];
    });
    this.recorder.files.flush({ driven: false });
    this.#updateOtherRuns();
  }
}
