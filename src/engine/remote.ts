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
import type { Provider } from '../protocol/provider.ts';
import type { Database } from '../store/database.ts';
import { Notes } from '../store/notes.ts';
import { placeOf } from './effect-context.ts';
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

const staysHere = (run: Run) =>
  run.shared || !run.kind.usesRepository || run.provider === DEMO || run.roster.homebound === true;

/** The engine's side of a cluster. Until `join` is given an address, it does nothing and no NATS code is loaded. */
export class Remote {
  readonly #notes: Notes;
  readonly #local: LocalHost;
  readonly #services: () => Services;
  readonly #drivers: ReadonlyMap<string, RunDriver>;
  readonly #installed = new WeakMap<Config, string[]>();
  #joining?: Promise<void>;
  #cluster?: ClusterHost;

  constructor(db: Database, local: LocalHost, services: () => Services, drivers: ReadonlyMap<string, RunDriver>) {
    this.#notes = new Notes(db);
    this.#local = local;
    this.#services = services;
    this.#drivers = drivers;
  }

  /** The first settings that have an address hold for as long as this process lives. */
  async join(settings: ClusterConfig): Promise<void> {
    // An engine that was given a host of its own keeps it.
    if (!settings.url || this.#services().host !== this.#local) return;
    this.#joining ??= import('../cluster/cluster-host.ts').then(async ({ ClusterHost }) => {
      this.#cluster = await ClusterHost.open(settings, this.#local, this.#owner());
      this.#services().host = this.#cluster;
    });
    await this.#joining.finally(() => {
      if (!this.#cluster) this.#joining = undefined;
    });
  }

  /** By the user's file. Gives nothing if that can't be read, which each run reports for itself. */
  async joinAsConfigured(): Promise<Config | undefined> {
    let config: Config;
    try {
      config = loadConfig({ env: this.#services().env }).config;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
    await this.join(config.cluster);
    return config;
  }

  workers(): WorkerView[] {
    const load = this.#loads();
    return (this.#cluster?.coordinator.registry.shown() ?? []).map(({ id, name, providers, slots, state }) => {
      const free = state === 'ready' ? Math.max(0, slots - load(id).running) : 0;
      return { id, name, providers: providers.map((provider) => provider.id), slots, free, state };
    });
  }

  /** Why such a run can't use the workers, where there is a cluster. */
  async obstacle(project: Project, base: string, shared: boolean): Promise<string | undefined> {
    if (!this.#cluster) return undefined;
    const why = shared ? 'its agents share one folder' : await whyNotBundleable(project, base);
    return why && `This run stays on the server's machine, because ${why}.`;
  }

  offered(): string[] {
    return this.#cluster?.coordinator.registry.active().flatMap(({ providers }) => providers.map(({ id }) => id)) ?? [];
  }

  /** As installed here, or else, with no `obstacle`, as a worker has described it. */
  provider(config: Config, named: string | undefined, obstacle?: string): Provider {
    try {
      return findProvider(config, named, this.#services().env);
    } catch (error) {
      if (!this.#cluster || !(error instanceof InputError)) throw error;
      if (obstacle) throw new InputError(`${error.message}\n${obstacle}`);
      const provider = this.#cluster.coordinator.registry.provider(named ?? config.provider.id);
      if (!provider) throw new InputError(`${error.message}\nNo worker has offered it either.`);
      return provider;
    }
  }

  machines({ recorder, config }: RunDriver): Machine[] | undefined {
    if (!this.#cluster || staysHere(recorder.run)) return undefined;
    const { settings } = this.#cluster;
    const { registry } = this.#cluster.coordinator;
    const installed =
      this.#installed.get(config) ?? installedProviders(config, this.#services().env).map(({ id }) => id);
    this.#installed.set(config, installed);
    // What no worker has ever had is tried here, so that its launch says what is missing.
    const offers = (id: string) => installed.includes(id) || !registry.provider(id);
    const load = this.#loads();
    const workers = registry.active().map(({ id, name, state, slots, providers }): Machine => {
      const offers = (wanted: string) => providers.some((provider) => provider.id === wanted);
      return { worker: { id, name }, state, slots, offers, ...load(id) };
    });
    return [...workers, { state: 'ready', slots: settings.localSlots, offers, ...load() }];
  }

  /** With no cluster any more, the run goes on here. */
  orphans(run: Run): Event[] {
    if (this.#cluster) return [];
    const stranded = agentsOf(run).filter(({ placing }) => placing === 'stranded');
    return [
      ...displaceFromLostWorkers(run, []),
      ...stranded.map(({ id }): Event => ({ type: 'agent.placed', agentId: id })),
    ];
  }

  /** Takes up the agents that went on while nothing drove the run. */
  adopt(run: Run, link: (agent: Agent) => AgentLink): void {
    for (const agent of agentsOf(run)) {
      if (agent.worker && agent.process !== 'down') this.#cluster?.adopt(placeOf(run, agent.id), link(agent));
    }
  }

  /** A server that is going down, or a run that can't write its journal, leaves the workers' agents at their work. */
  closing({ recorder, failure }: RunDriver): void {
    this.#cluster?.coordinator.windDown(
      recorder.run.id,
      this.#services().ending.signal.aborted || failure !== undefined,
    );
  }

  /** Gives true if the workers' agents were left at their work. */
  release(run: Run): true | undefined {
    return this.#cluster?.coordinator.release(run.id, isFinished(run)) || undefined;
  }

  /** What all runs ask of each worker, and of this machine. */
  #loads() {
    const now = Date.now();
    const context = { ...EVENTUALLY, reached: (time: number) => time <= now };
    const runs = Array.from(this.#drivers.values(), ({ recorder }) => recorder.run).filter((run) => !staysHere(run));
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

  #owner(): Owner {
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
        for (const driver of drivers.values()) driver.take();
      },
      hasAgentsOn: (workerId) =>
        [...drivers.values()].some(({ recorder }) => agentsOn(recorder.run, workerId).length > 0),
      staysHere(runId) {
        const driver = drivers.get(runId);
        return !driver || staysHere(driver.recorder.run);
      },
      runStatus(runId) {
        const isIn = (mode: Run['mode']) => journal.list({ mode }).some(({ id }) => id === runId);
        return drivers.has(runId) || isIn('active') ? 'active' : isIn('stopped') ? 'stopped' : 'over';
      },
    };
  }
}
