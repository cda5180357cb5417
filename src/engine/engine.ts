import { join } from 'node:path';
import { messageOf, NotFound } from '../core/base/errors.ts';
import { dirOf } from '../core/base/project.ts';
import type { Oversight } from '../core/base/settings.ts';
import { listed, oneLine } from '../core/base/text.ts';
import type { Outcome } from '../core/commands/decide.ts';
import type { Entry } from '../core/events/event.ts';
import { approvalsOf, type Run } from '../core/state/run.ts';
import { log } from '../log/log.ts';
import { Processes } from '../processes/processes.ts';
import { type Database, openDatabase } from '../store/database.ts';
import { type Report, reportOf } from '../views/report.ts';
import { Applications } from './applications.ts';
import { type Applied, apply, type Expected } from './apply.ts';
import { type Cleaned, clean } from './clean.ts';
import type { ServiceOptions } from './create-services.ts';
import { DevServers } from './dev-servers.ts';
import { refuseUnlistedModel } from './model-change.ts';
import { PullRequests } from './pull-requests/pull-requests.ts';
import { refreshHead } from './refresh.ts';
import { RunRecorder } from './run-recorder.ts';
import { ALL_PAUSED, isPauseOfAll, RunRegistry, unknownRun } from './run-registry.ts';
import type { Services } from './services.ts';
import { type ResumeRequest, resume } from './start/resume.ts';
import { createRun } from './start/start.ts';
import type { StartRequest } from './start/start-request.ts';
import type { BaseStatus } from './sync.ts';
import { requestSync } from './sync.ts';
import { finishTakeoverSteps } from './takeover.ts';
import { runUserCommand } from './user-command.ts';

type Paths = { stateDir: string; database: string };

const EVENTS_PER_PAGE = 1000;

export interface EventPage {
  events: Entry[];
  /** False once no more events will come unless the run is resumed. */
  live: boolean;
  failure?: string;
}

/** What the server, the command line and the notifier can do with runs. Only a state folder's owner opens one. */
export class Engine {
  readonly services: Services;
  readonly pullRequests: PullRequests;
  readonly devServers: DevServers;
  readonly applications = new Applications();
  readonly #db: Database;
  readonly #runs: RunRegistry;
  #serving = false;

  /** Also ends the processes that an earlier owner left running. `overrides` replace the usual services. */
  static async open(paths: Paths, env: NodeJS.ProcessEnv, overrides: Partial<Services> = {}): Promise<Engine> {
    const processes = new Processes(join(paths.stateDir, 'processes'));
    await processes.reap();
    return new Engine(openDatabase(paths.database), { stateDir: paths.stateDir, env, processes, ...overrides });
  }

  private constructor(db: Database, options: ServiceOptions) {
    this.#db = db;
    this.#runs = new RunRegistry(db, options);
    this.services = this.#runs.services;
    this.pullRequests = new PullRequests(this.#runs);
    this.devServers = new DevServers(this.services);
    this.services.uploads.removeExpired();
  }

  async start(request: StartRequest): Promise<Report> {
    const { run, config } = await this.#runs.track(createRun(this.services, request));
    const recorder = new RunRecorder(this.services, run);
    if (run.pullRequest) this.pullRequests.expect(run.id, request.configFile);
    this.#runs.pauseIfAllPaused(recorder);
    this.#runs.drive(recorder, config, request.attended);
    this.services.watchers.emit('catalogChanged');
    return this.report(run.id);
  }

  async resume(runId: string, request: ResumeRequest): Promise<Report> {
    await resume(this.#runs, runId, request);
    return this.report(runId);
  }

  /** Resumes the active runs that an earlier owner left, and from now on any run that a command lets go on. */
  async serve(): Promise<void> {
    this.#serving = true;
    await this.services.cluster.joinAsConfigured();
    const unfinished = this.services.journal.list({ mode: 'active' });
    if (unfinished.length > 0) this.services.watchers.noteRestart();
    await Promise.all(unfinished.map(({ id }) => this.#tryResume(id, true)));
    this.pullRequests.serve();
  }

  /** Ends all agents on this machine and saves their work. Returns the runs that were driven, which stay active. */
  async shutDown(): Promise<string[]> {
    const { driving } = this;
    this.services.shutdown.abort();
    for (const driver of this.#runs.drivers.values()) driver.close();
    await this.idle();
    return driving;
  }

  /**
   * Pauses all runs, including future ones, or lifts that pause. A run that was paused by itself stays so. Returns the
   * runs that it changed.
   */
  async pauseAll(paused: boolean): Promise<string[]> {
    this.services.preferences.paused = paused;
    this.services.watchers.emit('catalogChanged');
    const changed: string[] = [];
    for (const { id } of this.services.journal.list({ mode: 'active' })) {
      const pause = approvalsOf(this.run(id)).find(({ subject }) => subject.kind === 'pause');
      const isChanged = paused ? !pause : pause !== undefined && isPauseOfAll(pause);
      if (!isChanged) continue;
      await (pause ? this.command(id, 'approve', { id: pause.id }) : this.command(id, 'pause_run', ALL_PAUSED));
      changed.push(id);
    }
    return changed;
  }

  /** A run that has just ended is cleaned too, once its work is saved. */
  clean(request: Parameters<typeof clean>[1]): Promise<Cleaned> {
    const { drivers } = this.#runs;
    const isAskedFor = ({ project }: Run) => request.project === undefined || request.project === dirOf(project);
    const ending = [...drivers.values()].flatMap(({ closing, recorder, ended }) =>
      closing && isAskedFor(recorder.run) ? [ended] : [],
    );
    const cleaning = Promise.all(ending).then(() => clean(this.services, request, (runId) => drivers.has(runId)));
    return this.#runs.track(cleaning).finally(() => this.services.watchers.emit('catalogChanged'));
  }

  /** Runs a command as the user. One that stops the run returns when its agents have ended and their work is saved. */
  async command(runId: string, name: string, args: unknown): Promise<Outcome> {
    const refusal = await refuseUnlistedModel(this.#runs, runId, name, args);
    const outcome = refusal ?? (await runUserCommand(this.#runs, runId, name, args));
    // A stored rule may answer the permission requests of other runs.
    if (outcome.events.some(({ type }) => type === 'permission.remembered')) {
      for (const { recorder } of this.#runs.drivers.values()) recorder.notifyChanged();
    }
    if (this.#serving && outcome.events.length > 0 && !this.#runs.drivers.has(runId)) {
      await this.#tryResume(runId, outcome.reopened !== true);
    }
    await this.#runs.track(finishTakeoverSteps(this.#runs, runId, outcome.events));
    return { ...outcome, text: this.services.secrets.mask(outcome.text) };
  }

  /** Notices if somebody else has moved the run's branch. Returns a message if the branch can't be read. */
  refresh(runId: string): Promise<string | undefined> {
    return refreshHead(this.#runs, runId);
  }

  /** Merges the run's branch into the user's. A second request while the first is running shares its result. */
  apply(runId: string, check: boolean, expected: Expected): Promise<Applied> {
    const work = () => this.refresh(runId).then(() => apply(this.services, this.run(runId), check, expected));
    return this.applications.once(runId, () => this.#runs.track(work()));
  }

  /** Merges the base branch, or `from`, into the run's branch, and drives the run so that the crew mends the result. */
  async sync(runId: string, { from, ...request }: ResumeRequest & { from?: string }): Promise<BaseStatus> {
    const base = await this.#runs.track(requestSync(this.#runs, runId, from));
    if (base.ahead > 0) await resume(this.#runs, runId, request);
    return base;
  }

  /** The run's state, for reading only. Secrets in it are not masked. */
  run(runId: string): Run {
    return this.#runs.recorder(runId).run;
  }

  report(runId: string, level?: Oversight, run = this.run(runId)): Report {
    const heardAt = this.heardAt(runId);
    const report = reportOf(run, {
      now: Date.now(),
      level,
      heardAt: (agentId: string) => heardAt.get(agentId),
      runDir: this.services.runDir(runId),
      driven: this.#runs.drivers.has(runId),
    });
    return this.services.secrets.maskData({ ...report, reason: this.failureOf(runId) ?? report.reason });
  }

  /** Why this process could not drive the run, if it has tried and failed. */
  failureOf(runId: string): string | undefined {
    const failure = this.#runs.failures.get(runId);
    return failure && this.services.secrets.mask(failure);
  }

  /** When each agent of a driven run last sent any output. */
  heardAt(runId: string): Map<string, number> {
    return this.#runs.drivers.get(runId)?.heardAt ?? new Map();
  }

  /** The cluster's workers. There are none unless `cluster.url` is set and this process serves or drives a run. */
  workers() {
    return this.services.cluster.workers();
  }

  transcript(runId: string, agentId: string) {
    const ids = [...this.run(runId).agents.keys()];
    if (!ids.includes(agentId))
      throw new NotFound(`Run ${runId} has no agent "${oneLine(agentId, 100)}". It has: ${listed(ids, 30) || 'none'}.`);
    const { watchers, transcripts } = this.services;
    return transcripts.read(runId, agentId).map((item) => ({ ...item, upTo: watchers.pieces }));
  }

  /** The events after number `after`. If there are none yet, this waits for some until the signal aborts. */
  async pollEvents(runId: string, after: number, attended: boolean, signal: AbortSignal): Promise<EventPage> {
    const { drivers, failures } = this.#runs;
    const { journal, shutdown } = this.services;
    const driver = drivers.get(runId);
    if (!driver && !journal.has(runId)) throw unknownRun(runId);
    if (attended) driver?.attend();
    if (driver && driver.recorder.run.seq <= after) await driver.recorder.nextChange(signal);
    const events = journal.read(runId, after, EVENTS_PER_PAGE);
    return {
      events,
      live: drivers.has(runId) || shutdown.signal.aborted || events.length === EVENTS_PER_PAGE,
      failure: failures.get(runId),
    };
  }

  /** The ids of the runs that are being driven. */
  get driving(): string[] {
    return [...this.#runs.drivers.keys()];
  }

  /** Resolves when no run is being started, driven, applied or cleaned. */
  idle(): Promise<void> {
    return this.#runs.idle();
  }

  async close(): Promise<void> {
    await this.devServers.stopAll();
    await Promise.all([this.services.host.close(), this.services.processes.stopAll()]);
    this.services.transcripts.flush();
    this.#db.$client.close();
  }

  /** Nobody waits for this resume, so a failure goes into the run's report. */
  async #tryResume(runId: string, automatic: boolean): Promise<void> {
    try {
      await this.resume(runId, { automatic });
    } catch (error) {
      log.error('resume failed', error, { runId });
      this.#runs.failures.set(runId, `It could not go on: ${messageOf(error)}`);
      this.services.watchers.emit('driven', runId);
    }
  }
}
