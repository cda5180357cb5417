import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { InputError, messageOf, NotFound } from '../core/base/errors.ts';
import { USER } from '../core/base/roles.ts';
import type { Oversight } from '../core/base/settings.ts';
import { listed, oneLine } from '../core/base/text.ts';
import type { Outcome } from '../core/commands/decide.ts';
import { isWaiting } from '../core/effects/waiting.ts';
import type { Entry } from '../core/events/event.ts';
import { resumeRun } from '../core/rules/lifecycle.ts';
import { processesEnded } from '../core/rules/processes.ts';
import { approvalsOf, isFinished, type Run } from '../core/state/run.ts';
import { definitionOf } from '../kinds/kinds.ts';
import { runtimeOf } from '../kinds/runtimes.ts';
import { Processes } from '../processes/processes.ts';
import { type Database, openDatabase } from '../store/database.ts';
import { type Report, reportOf } from '../views/report.ts';
import { type Applied, apply } from './apply.ts';
import { assemble, type Given } from './assemble.ts';
import { type Cleaned, clean } from './clean.ts';
import type { Layers } from './configure.ts';
import { configure } from './configure.ts';
import { readHead } from './moved-head.ts';
import { RunDriver } from './run-driver.ts';
import { RunRecorder } from './run-recorder.ts';
import { saveWork } from './save.ts';
import type { Services } from './services.ts';
import { createRun, type StartRequest } from './start.ts';

type Paths = { stateDir: string; database: string };

const ALL_PAUSED = { reason: 'All runs are paused. `flightdeck resume --all` lifts that.' };
const EVENTS_AT_ONCE = 1000;

export interface News {
  events: Entry[];
  /** False once nothing more will come unless the run is resumed. */
  live: boolean;
  failure?: string;
}

/** All the runs of one state folder. Only its owner makes one. */
export class Engine {
  readonly services: Services;
  readonly #db: Database;
  readonly #drivers = new Map<string, RunDriver>();
  readonly #failures = new Map<string, string>();
  readonly #starting = new Set<Promise<unknown>>();
  readonly #applying = new Map<string, Promise<Applied>>();
  #serving = false;

  /** Also ends whatever an earlier owner left running. */
  static async open(paths: Paths, env: NodeJS.ProcessEnv, parts: Partial<Services> = {}): Promise<Engine> {
    const processes = new Processes(join(paths.stateDir, 'processes'));
    await processes.reap();
    return new Engine(openDatabase(paths.database), { stateDir: paths.stateDir, env, processes, ...parts });
  }

  private constructor(db: Database, given: Given) {
    this.#db = db;
    this.services = assemble(db, this.#drivers, given);
  }

  async start(request: StartRequest): Promise<Report> {
    const { run, config } = await this.#counted(createRun(this.services, request));
    const recorder = new RunRecorder(this.services, run);
    this.#holdIfPaused(recorder);
    this.#drive(recorder, config, request.attended);
    this.services.watchers.emit('catalogChanged');
    return this.report(run.id);
  }

  /** An `automatic` resume, after a crash say, leaves a run that was stopped or paused as it is. */
  async resume(runId: string, request: Pick<Layers, 'configFile'> & { attended?: boolean; automatic?: boolean }) {
    if (!request.automatic) await this.#reopenIfWorkIsMissing(runId);
    const { run, files } = this.#recorder(runId);
    const { project, overrides } = run;
    if (isFinished(run)) {
      if (!request.automatic && !this.#drivers.has(runId)) files.rebuild(false);
      return this.report(runId);
    }
    await runtimeOf(run).assertResumable?.(run);
    if (run.kind.usesRepository && !existsSync(project.gitDir))
      throw new InputError(`${project.root} does not exist, or is no longer a repository. Put it back to resume.`);
    const kind = definitionOf(run);
    const providers = kind.requiredProviders?.toResume(run) ?? [];
    const layers = { configFile: request.configFile, config: overrides };
    const { config, warnings, recorded } = await this.#counted(
      configure(this.services, project, layers, { kind, base: run.base, shared: run.shared, providers }),
    );
    while (this.#drivers.get(runId)?.closing) await this.#drivers.get(runId)?.ended;

    const driver = this.#drivers.get(runId);
    const recorder = this.#recorder(runId);
    if (isFinished(recorder.run) || (request.automatic && (driver || recorder.run.mode !== 'active')))
      return this.report(runId);
    const events =
      request.automatic && isWaiting(recorder.run)
        ? []
        : [...resumeRun(recorder.run, recorded, !request.automatic), ...warnings];
    if (driver) Object.assign(driver, { config }).take(() => events);
    else {
      recorder.record(events);
      if (request.automatic) this.#holdIfPaused(recorder);
      this.#drive(recorder, config, request.attended);
    }
    return this.report(runId);
  }

  /** From now on, every active run that can go on does so, starting with those that an earlier owner left. */
  async serve(): Promise<void> {
    this.#serving = true;
    await this.services.remote.joinAsConfigured();
    await Promise.all(this.services.journal.list({ mode: 'active' }).map(({ id }) => this.#revive(id, true)));
  }

  /** Ends all processes on this machine and saves their work, but stops no run. Gives those that were being driven. */
  async leave(): Promise<string[]> {
    const { driving } = this;
    this.services.ending.abort();
    for (const driver of this.#drivers.values()) driver.close();
    await this.idle();
    return driving;
  }

  async #revive(runId: string, automatic: boolean): Promise<void> {
    try {
      await this.resume(runId, { automatic });
    } catch (error) {
      this.#failures.set(runId, `It could not go on: ${messageOf(error)}`);
      this.services.watchers.emit('driven', runId);
    }
  }

  /** Pauses every run, those to come too, or lifts that. Gives the runs that it changed. */
  async pauseAll(paused: boolean): Promise<string[]> {
    this.services.preferences.paused = paused;
    this.services.watchers.emit('catalogChanged');
    const changed: string[] = [];
    for (const { id } of this.services.journal.list({ mode: 'active' })) {
      const pause = approvalsOf(this.#recorder(id).run).find(({ subject }) => subject.kind === 'pause');
      if (paused === (pause !== undefined)) continue;
      await (pause ? this.command(id, 'approve', { id: pause.id }) : this.command(id, 'pause_run', ALL_PAUSED));
      changed.push(id);
    }
    return changed;
  }

  clean(request: Parameters<typeof clean>[1]): Promise<Cleaned> {
    const cleaning = clean(this.services, request, (runId) => this.#drivers.has(runId));
    return this.#counted(cleaning).finally(() => this.services.watchers.emit('catalogChanged'));
  }

  /** Runs a command as the user. One that stops the run returns when its agents are gone and their work is saved. */
  async command(runId: string, name: string, args: unknown): Promise<Outcome> {
    const outcome = await this.#obey(runId, name, args);
    // A stored rule may answer the questions of other runs.
    if (outcome.events.some(({ type }) => type === 'permission.remembered')) {
      for (const { recorder } of this.#drivers.values()) recorder.announce();
    }
    if (this.#serving && outcome.events.length > 0 && !this.#drivers.has(runId)) {
      await this.#revive(runId, outcome.reopened !== true);
    }
    return { ...outcome, text: this.services.secrets.mask(outcome.text) };
  }

  async #obey(runId: string, name: string, args: unknown): Promise<Outcome> {
    const driver = this.#drivers.get(runId);
    if (driver) {
      const outcome = driver.command(USER, name, args);
      if (driver.closing) await driver.ended;
      return outcome;
    }
    const recorder = this.#recorder(runId);
    const outcome = recorder.decide(USER, name, args);
    recorder.record(outcome.events);
    if (outcome.events.some((event) => event.type === 'run.stopped')) {
      // Agents on workers have gone on meanwhile. A flight takes their last reports, and ends them.
      const config =
        processesEnded(recorder.run).length > 0 && (await this.#counted(this.services.remote.joinAsConfigured()));
      if (config && !this.#drivers.has(runId)) this.#drive(this.#recorder(runId), config);
      const warnings = await (this.#drivers.get(runId)?.ended ??
        this.#counted(saveWork(recorder.run, this.services.host)));
      this.#recorder(runId).record(warnings ?? []);
    }
    return outcome;
  }

  /**
   * Records it if somebody else has moved the run's branch, so that no view shows a verdict on another commit.
   * A run can be looked at even if its repository is damaged, so this gives git's complaint and does not throw it.
   */
  async refresh(runId: string): Promise<string | undefined> {
    const before = this.run(runId);
    const { head } = before;
    const events = await readHead(before).catch(messageOf);
    if (typeof events === 'string') return `The run's branch can't be read: ${events}`;
    if (events.length === 0) return undefined;
    // While git was asked, the merge queue or another call may have dealt with the branch.
    const recorder = this.#recorder(runId);
    if (recorder.run.head !== head || recorder.run.queue.batch?.stage === 'landing') return undefined;
    const driver = this.#drivers.get(runId);
    if (driver) driver.take(() => events);
    else recorder.record(events);
    return undefined;
  }

  /** A second request for the same run, while the first is still being checked, gets the first one's answer. */
  apply(runId: string, check: boolean): Promise<Applied> {
    const applying =
      this.#applying.get(runId) ??
      this.#counted(this.refresh(runId).then(() => apply(this.services, this.run(runId), check))).finally(() =>
        this.#applying.delete(runId),
      );
    this.#applying.set(runId, applying);
    return applying;
  }

  async #reopenIfWorkIsMissing(runId: string): Promise<void> {
    await this.refresh(runId);
    const recorder = this.#recorder(runId);
    if (isFinished(recorder.run) && recorder.run.missing.length > 0) {
      recorder.record([{ type: 'run.stopped', reason: "Landed work was taken off the run's branch." }]);
    }
  }

  /** For reading only. It holds secrets unmasked. */
  run(runId: string): Run {
    return this.#recorder(runId).run;
  }

  report(runId: string, level?: Oversight, run = this.run(runId)): Report {
    const runDir = this.services.runDir(runId);
    const driver = this.#drivers.get(runId);
    const heard = this.heardAt(runId);
    const watch = { now: Date.now(), level, heardAt: (agentId: string) => heard.get(agentId) };
    const report = reportOf(run, { ...watch, runDir, driven: driver !== undefined });
    return this.services.secrets.maskData({ ...report, reason: this.#failures.get(runId) ?? report.reason });
  }

  heardAt(runId: string): Map<string, number> {
    return this.#drivers.get(runId)?.heardAt ?? new Map();
  }

  /** The cluster's workers. None unless `cluster.url` is set and this process serves or drives a run. */
  workers() {
    return this.services.remote.workers();
  }

  transcript(runId: string, agentId: string) {
    const ids = [...this.run(runId).agents.keys()];
    if (!ids.includes(agentId))
      throw new NotFound(`Run ${runId} has no agent "${oneLine(agentId, 100)}". It has: ${listed(ids, 30) || 'none'}.`);
    const { watchers, transcripts } = this.services;
    return transcripts.read(runId, agentId).map((item) => ({ ...item, upTo: watchers.pieces }));
  }

  /** The events after number `after`. If there are none yet, waits for some until the signal aborts. */
  async news(runId: string, after: number, attended: boolean, signal: AbortSignal): Promise<News> {
    const driver = this.#drivers.get(runId);
    if (!driver && !this.services.journal.has(runId)) throw unknownRun(runId);
    if (attended) driver?.attend();
    if (driver && driver.recorder.run.seq <= after) await driver.recorder.changed(signal);
    const events = this.services.journal.read(runId, after, EVENTS_AT_ONCE);
    return {
      events,
      live: this.#drivers.has(runId) || this.services.ending.signal.aborted || events.length === EVENTS_AT_ONCE,
      failure: this.#failures.get(runId),
    };
  }

  /** The runs being driven. */
  get driving(): string[] {
    return [...this.#drivers.keys()];
  }

  /** Resolves when no run is being started or driven. */
  async idle(): Promise<void> {
    while (this.#drivers.size + this.#starting.size > 0) {
      await Promise.allSettled([...this.#starting, ...Array.from(this.#drivers.values(), (driver) => driver.ended)]);
      await new Promise(setImmediate);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.services.host.close(), this.services.processes.stopAll()]);
    this.services.transcripts.flush();
    this.#db.$client.close();
  }

  #counted<T>(work: Promise<T>): Promise<T> {
    this.#starting.add(work);
    return work.finally(() => this.#starting.delete(work));
  }

  #recorder(runId: string): RunRecorder {
    const driver = this.#drivers.get(runId);
    if (driver) return driver.recorder;
    const run = this.services.journal.load(runId);
    if (!run) throw unknownRun(runId);
    const recorder = new RunRecorder(this.services, run);
    if (!this.#failures.has(runId)) recorder.record(processesEnded(run, true));
    return recorder;
  }

  #holdIfPaused(recorder: RunRecorder): void {
    if (this.services.preferences.paused) recorder.record(recorder.decide(USER, 'pause_run', ALL_PAUSED).events);
  }

  #drive(recorder: RunRecorder, config: Config, attended = false): void {
    const { run } = recorder;
    if (this.services.ending.signal.aborted) return;
    recorder.record([...processesEnded(run, true), ...this.services.remote.orphans(run)]);
    const driver = new RunDriver(recorder, config, this.services, () => [...this.#drivers.values()]);
    this.#drivers.set(run.id, driver);
    this.#failures.delete(run.id);
    void driver.ended.then(() => {
      this.#drivers.delete(run.id);
      if (driver.failure) this.#failures.set(run.id, driver.failure);
      recorder.announce();
      this.services.watchers.emit('driven', run.id);
    });
    if (attended) driver.attend();
    driver.take();
    this.services.watchers.emit('driven', run.id);
  }
}

const unknownRun = (runId: string) =>
  new NotFound(`There is no run "${oneLine(runId, 100)}". \`flightdeck runs\` lists them.`);
