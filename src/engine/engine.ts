import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { USER } from '../core/commands/command.ts';
import type { Outcome } from '../core/commands/decide.ts';
import { NotFound } from '../core/errors.ts';
import type { Entry } from '../core/events.ts';
import { resume } from '../core/run/lifecycle.ts';
import { ground } from '../core/run/notices.ts';
import { type Report, reportOf } from '../core/run/report.ts';
import { isFinished } from '../core/state.ts';
import { oneLine } from '../core/text.ts';
import { LocalHost } from '../host/local-host.ts';
import { Processes } from '../processes/processes.ts';
import { type Database, openDatabase } from '../store/database.ts';
import { Journal, type RunRow } from '../store/journal.ts';
import { Transcripts } from '../store/transcripts.ts';
import { Flight } from './flight.ts';
import { runDirOf } from './instructions.ts';
import { Ledger } from './ledger.ts';
import { saveWork } from './save.ts';
import type { Services } from './services.ts';
import { configure, createRun, type Layers } from './start.ts';

const OUR_SECRETS = ['SERVER_SECRET', 'TELEGRAM_BOT_TOKEN'];
const EVENTS_AT_ONCE = 1000;

export interface News {
  events: Entry[];
  /** False once nothing more will come unless the run is resumed. */
  live: boolean;
  failure?: string;
}

/** All the runs of one state folder. Only its owner makes one. */
export class Engine {
  readonly #db: Database;
  readonly #services: Services;
  readonly #flights = new Map<string, Flight>();
  readonly #failures = new Map<string, string>();
  readonly #starting = new Set<Promise<unknown>>();

  private constructor(db: Database, services: Omit<Services, 'journal' | 'transcripts'>) {
    const failed = (error: unknown) => {
      for (const flight of this.#flights.values()) flight.fail(error);
    };
    this.#db = db;
    this.#services = { ...services, journal: new Journal(db), transcripts: new Transcripts(db, failed) };
  }

  /** Also ends whatever an earlier owner left running. */
  static async open(paths: { stateDir: string; database: string }, env: NodeJS.ProcessEnv): Promise<Engine> {
    const { stateDir } = paths;
    const inherited = Object.entries(env).flatMap(([name, value]) =>
      value === undefined || OUR_SECRETS.includes(name) ? [] : [[name, value] as const],
    );
    const processes = new Processes(join(stateDir, 'processes'));
    await processes.reap();
    const host = new LocalHost(stateDir, Object.fromEntries(inherited), processes);
    return new Engine(openDatabase(paths.database), { stateDir, env, host, processes });
  }

  async start(request: Layers & { project: string; task: string; attended?: boolean }): Promise<Report> {
    const { run, config } = await this.#counted(createRun(this.#services, request));
    this.#fly(new Ledger(this.#services.journal, run), config, request.attended);
    return this.report(run.id);
  }

  async resume(runId: string, request: Pick<Layers, 'configFile'> & { attended?: boolean }): Promise<Report> {
    const earlier = this.#flights.get(runId);
    if (earlier?.closing) await this.#counted(earlier.ended);
    const flight = this.#flights.get(runId);
    const ledger = this.#ledger(runId);
    const { run } = ledger;
    if (isFinished(run)) return this.report(runId);

    const { config, warnings, recorded } = configure(this.#services, run.project, {
      ...request,
      config: run.overrides,
    });
    const events = [...resume(run, recorded), ...warnings];
    if (flight) flight.take(() => events);
    else {
      ledger.record(events);
      this.#fly(ledger, config, request.attended);
    }
    return this.report(runId);
  }

  /** Runs a command as the user. One that stops the run returns when its agents are gone and their work is saved. */
  async command(runId: string, name: string, args: unknown): Promise<Outcome> {
    const flight = this.#flights.get(runId);
    if (flight) {
      const outcome = flight.command(USER, name, args);
      if (flight.closing) await flight.ended;
      return outcome;
    }
    const ledger = this.#ledger(runId);
    const outcome = ledger.decide(USER, name, args);
    ledger.record(outcome.events);
    if (outcome.events.some((event) => event.type === 'run.stopped')) {
      const warnings = await this.#counted(saveWork(ledger.run, this.#services.host));
      this.#ledger(runId).record(warnings);
    }
    return outcome;
  }

  report(runId: string): Report {
    const runDir = runDirOf(this.#services.stateDir, runId);
    return reportOf(this.#ledger(runId).run, { runDir, driven: this.#flights.has(runId) });
  }

  list(): RunRow[] {
    return this.#services.journal.list();
  }

  transcript(runId: string, agentId: string) {
    if (!this.#ledger(runId).run.agents.has(agentId))
      throw new NotFound(`Run ${runId} has no agent "${oneLine(agentId, 100)}".`);
    return this.#services.transcripts.read(runId, agentId);
  }

  /** The events after number `after`. If there are none yet, waits for some until the signal aborts. */
  async news(runId: string, after: number, attended: boolean, signal: AbortSignal): Promise<News> {
    const flight = this.#flights.get(runId);
    if (!flight && !this.#services.journal.has(runId)) throw unknownRun(runId);
    if (attended) flight?.attend();
    if (flight && flight.ledger.run.seq <= after) await flight.ledger.changed(signal);
    const events = this.#services.journal.read(runId, after, EVENTS_AT_ONCE);
    return {
      events,
      live: this.#flights.has(runId) || events.length === EVENTS_AT_ONCE,
      failure: this.#failures.get(runId),
    };
  }

  /** The runs being driven. */
  get driving(): string[] {
    return [...this.#flights.keys()];
  }

  /** Resolves when no run is being started or driven. */
  async idle(): Promise<void> {
    while (this.#flights.size + this.#starting.size > 0) {
      await Promise.allSettled([...this.#starting, ...Array.from(this.#flights.values(), (flight) => flight.ended)]);
      await new Promise(setImmediate);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#services.host.close(), this.#services.processes.stopAll()]);
    this.#services.transcripts.flush();
    this.#db.$client.close();
  }

  #counted<T>(work: Promise<T>): Promise<T> {
    this.#starting.add(work);
    return work.finally(() => this.#starting.delete(work));
  }

  #ledger(runId: string): Ledger {
    const flight = this.#flights.get(runId);
    if (flight) return flight.ledger;
    const run = this.#services.journal.load(runId);
    if (!run) throw unknownRun(runId);
    const ledger = new Ledger(this.#services.journal, run);
    if (!this.#failures.has(runId)) ledger.record(ground(run));
    return ledger;
  }

  #fly(ledger: Ledger, config: Config, attended = false): void {
    const { run } = ledger;
    ledger.record(ground(run));
    const flight = new Flight(ledger, config, this.#services, () => [...this.#flights.values()]);
    this.#flights.set(run.id, flight);
    this.#failures.delete(run.id);
    void flight.ended.then(() => {
      this.#flights.delete(run.id);
      if (flight.failure) this.#failures.set(run.id, flight.failure);
      ledger.announce();
    });
    if (attended) flight.attend();
    flight.take();
  }
}

const unknownRun = (runId: string) =>
  new NotFound(`There is no run "${oneLine(runId, 100)}". \`flightdeck runs\` lists them.`);
