import type { ClusterHost } from '../cluster/cluster-host.ts';
import type { Owner } from '../cluster/owner.ts';
import type { WorkerRecord } from '../cluster/worker-registry.ts';
import { loadConfig } from '../config/load.ts';
import { DEMO, findProvider, installedProviders } from '../config/providers.ts';
import type { ClusterConfig, Config } from '../config/schema.ts';
import { InputError } from '../core/base/errors.ts';
import type { Project } from '../core/base/project.ts';
import type { Event } from '../core/events/event.ts';
import { agentsOn, displaceFromLostWorkers } from '../core/rules/placement.ts';
import { EVENTUALLY } from '../core/rules/rule.ts';
import { wantingProcess } from '../core/rules/turns.ts';
import type { Agent } from '../core/state/agent.ts';
import { isUnplaced, type Machine, needsSlot } from '../core/state/machines.ts';
import type { Run } from '../core/state/run.ts';
import { agentsOf, isFinished } from '../core/state/run.ts';
import { whyNotBundleable } from '../git/bundle-support.ts';
import type { AgentLink } from '../host/host.ts';
import type { LocalHost } from '../host/local-host.ts';
import { log } from '../log/log.ts';
import type { Provider } from '../protocol/provider.ts';
import type { Database } from '../store/database.ts';
import { Notes } from '../store/notes.ts';
import { placeOf } from './effects/effect-context.ts';
import type { RunDriver } from './run-driver.ts';
import type { Services } from './services.ts';

export interface WorkerView {
  id: string;
  name: string;
  providers: string[];
  slots: number;
  free: number;
  state: WorkerRecord['state'];
}

/** `homebound` is stored with a run that `whyLocalOnly` gave a reason for. */
const isLocalOnly = (run: Run) =>
  run.shared || !run.kind.usesRepository || run.provider === DEMO || run.roster.homebound === true;

/** The engine's side of a cluster. Until `join` is given an address, it does nothing and no NATS code is loaded. */
export class ClusterConnection {
  readonly #notes: Notes;
  readonly #local: LocalHost;
  readonly #services: () => Services;
  readonly #drivers: ReadonlyMap<string, RunDriver>;
  readonly #installed = new WeakMap<Config, string[]>();
  #joining?: Promise<void>;
  #host?: ClusterHost;

  constructor(db: Database, local: LocalHost, services: () => Services, drivers: ReadonlyMap<string, RunDriver>) {
    this.#notes = new Notes(db);
    this.#local = local;
    this.#services = services;
    this.#drivers = drivers;
  }

  /** Connects once. The first settings that have an address stay in force until this process ends. */
  async join(settings: ClusterConfig): Promise<void> {
    // An engine that was given a host of its own keeps it.
    if (!settings.url || this.#services().host !== this.#local) return;
    this.#joining ??= import('../cluster/cluster-host.ts').then(async ({ ClusterHost }) => {
      this.#host = await ClusterHost.open(settings, this.#local, this.#ownerCallbacks());
      this.#services().host = this.#host;
    });
    await this.#joining.finally(() => {
      if (!this.#host) this.#joining = undefined;
    });
  }

  /** Joins as the user's configuration says, and returns it. If it is invalid, each run reports that for itself. */
  async joinAsConfigured(): Promise<Config | undefined> {
    let config: Config;
    try {
      config = loadConfig({ env: this.#services().env }).config;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      log.error('reading the configuration failed', error);
      return undefined;
    }
    await this.join(config.cluster);
    return config;
  }

  workers(): WorkerView[] {
    const load = this.#measureLoad();
    return (this.#host?.coordinator.registry.shown() ?? []).map(({ id, name, providers, slots, state }) => {
      const free = state === 'ready' ? Math.max(0, slots - load(id).running) : 0;
      return { id, name, providers: providers.map((provider) => provider.id), slots, free, state };
    });
  }

  /** Why a run of this project can't use the workers. Returns undefined if it can, or if there is no cluster. */
  async whyLocalOnly(project: Project, base: string, inWorktrees: boolean): Promise<string | undefined> {
    if (!this.#host) return undefined;
    const why = inWorktrees ? await whyNotBundleable(project, base) : 'its agents have no worktrees of their own';
    return why && `This run stays on the server's machine, because ${why}.`;
  }

  /** The ids of the providers that the active workers have. */
  offeredProviders(): string[] {
    return this.#host?.coordinator.registry.active().flatMap(({ providers }) => providers.map(({ id }) => id)) ?? [];
  }

  /** The provider as it is installed here, or else as a worker has described it, if the run can use workers. */
  provider(config: Config, named: string | undefined, whyLocalOnly?: string): Provider {
    try {
      return findProvider(config, named, this.#services().env);
    } catch (error) {
      if (!this.#host || !(error instanceof InputError)) throw error;
      if (whyLocalOnly) throw new InputError(`${error.message}\n${whyLocalOnly}`);
      const provider = this.#host.coordinator.registry.provider(named ?? config.provider.id);
      if (!provider) throw new InputError(`${error.message}\nNo worker has offered it either.`);
      return provider;
    }
  }

  /** Where the run's agents can be placed. Returns undefined for a run that stays on this machine. */
  machines({ recorder, config }: RunDriver): Machine[] | undefined {
    if (!this.#host || isLocalOnly(recorder.run)) return undefined;
    const { settings } = this.#host;
    const { registry } = this.#host.coordinator;
    const installed =
      this.#installed.get(config) ?? installedProviders(config, this.#services().env).map(({ id }) => id);
    this.#installed.set(config, installed);
    // A provider that no worker has ever offered is tried here, so that its launch fails with a clear message.
    const offers = (id: string) => installed.includes(id) || !registry.provider(id);
    const load = this.#measureLoad();
    const workers = registry.active().map(({ id, name, state, slots, providers }): Machine => {
      const offers = (wanted: string) => providers.some((provider) => provider.id === wanted);
      return { worker: { id, name }, state, slots, offers, ...load(id) };
    });
    return [...workers, { state: 'ready', slots: settings.localSlots, offers, ...load() }];
  }

  /** If there is no cluster any more, the events that move the run's agents back to this machine. */
  reclaimAgents(run: Run): Event[] {
    if (this.#host) return [];
    const stranded = agentsOf(run).filter(({ placing }) => placing === 'stranded');
    return [
      ...displaceFromLostWorkers(run, []),
      ...stranded.map(({ id }): Event => ({ type: 'agent.placed', agentId: id })),
    ];
  }

  /** Connects to the agents that kept running on workers while nothing drove the run. */
  reconnectAgents(run: Run, link: (agent: Agent) => AgentLink): void {
    for (const agent of agentsOf(run)) {
      if (agent.worker && agent.process !== 'down') this.#host?.adopt(placeOf(run, agent.id), link(agent));
    }
  }

  /** The workers' agents keep running if the server is shutting down or the run's journal can't be written. */
  onDriverClosing({ recorder, failure }: RunDriver): void {
    this.#host?.coordinator.beginClosing(
      recorder.run.id,
      this.#services().shutdown.signal.aborted || failure !== undefined,
    );
  }

  /** Returns true if the run's agents on workers keep running. */
  release(run: Run): true | undefined {
    return this.#host?.coordinator.release(run.id, isFinished(run)) || undefined;
  }

  /** Returns a function that gives the load of all runs on one worker or, with no id, on this machine. */
  #measureLoad() {
    const now = Date.now();
    const context = { ...EVENTUALLY, reached: (time: number) => time <= now };
    const runs = Array.from(this.#drivers.values(), ({ recorder }) => recorder.run).filter((run) => !isLocalOnly(run));
    const placed = runs.flatMap(agentsOf).filter((agent) => !isUnplaced(agent));
    const waiting = new Set(runs.flatMap((run) => (run.mode === 'active' ? wantingProcess(run, context) : [])));
    return (workerId?: string) => {
      const agents = placed.filter(({ worker }) => worker?.id === workerId);
      return {
        running: agents.filter(({ process }) => process !== 'down').length,
        booked: agents.filter(needsSlot).length,
        awaited: agents.some((agent) => waiting.has(agent)),
      };
    };
  }

  #ownerCallbacks(): Owner {
    const { stateDir, secrets, journal, transcripts } = this.#services();
    const drivers = this.#drivers;
    const notes = this.#notes;
    return {
      stateDir,
      secrets,
      notes,
      record(runId, name, work) {
        try {
          notes.set(name, () => {
            const note = work();
            transcripts.flush();
            const failure = drivers.get(runId)?.failure;
            if (failure) throw new Error(failure);
            return note;
          });
        } catch (error) {
          drivers.get(runId)?.fail(error);
          throw error;
        }
      },
      replan() {
        for (const driver of drivers.values()) driver.update();
      },
      hasAgentsOn: (workerId) =>
        [...drivers.values()].some(({ recorder }) => agentsOn(recorder.run, workerId).length > 0),
      runsUnconfined(runId, worker, problem) {
        const driver = drivers.get(runId);
        if (!driver || driver.recorder.run.unconfinedOn?.includes(worker)) return;
        driver.update(() => [{ type: 'sandbox.missed', worker, problem }]);
      },
      staysHere(runId) {
        const driver = drivers.get(runId);
        return !driver || isLocalOnly(driver.recorder.run);
      },
      runStatus(runId) {
        const isIn = (mode: Run['mode']) => journal.list({ mode }).some(({ id }) => id === runId);
        if (drivers.has(runId) || isIn('active')) return 'active';
        return isIn('stopped') ? 'stopped' : 'over';
      },
    };
  }
}
