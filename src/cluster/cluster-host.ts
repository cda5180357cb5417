import { createHash, randomUUID } from 'node:crypto';
import AsyncLock from 'async-lock';
import type { Prompt } from '../agents/agent.ts';
import type { ClusterConfig } from '../config/schema.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Checked, Checkpoint, Committed, Failure, Prepared, Session, TurnEnd } from '../core/base/outcomes.ts';
import { gitSettings } from '../git/settings.ts';
import type {
  AgentLink,
  Checkout,
  CheckRequest,
  CommitRequest,
  HookRequest,
  Host,
  Launch,
  Place,
  Scope,
  Setup,
} from '../host/host.ts';
import type { LocalHost } from '../host/local-host.ts';
import { log } from '../log/log.ts';
import type { Judgement, Policy } from '../permissions/policy.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import { Bus } from './bus.ts';
import { Coordinator, Detached } from './coordinator.ts';
import { keepLeases } from './leases.ts';
import { readLocalFiles } from './local-files.ts';
import type { Owner } from './owner.ts';
import type { Call } from './protocol.ts';

function ignoreDetached(error: unknown): undefined {
  if (!(error instanceof Detached)) throw error;
}

/** A `Host` that runs each call on the worker that its place names, or on this machine if it names none. */
export class ClusterHost implements Host {
  readonly settings: ClusterConfig;
  readonly coordinator: Coordinator;
  readonly #local: LocalHost;
  readonly #lock = new AsyncLock();
  /** A digest of the local files that were last sent, by worker and repository. */
  readonly #sentFileDigests = new Map<string, string>();
  /** The worker that last ran each run's checks. It is preferred next time, since its worktree is already set up. */
  readonly #checkWorkers = new Map<string, string>();

  static async open(settings: ClusterConfig, local: LocalHost, owner: Owner): Promise<ClusterHost> {
    const bus = await Bus.open(settings);
    try {
      const coordinator = new Coordinator(bus, owner, settings.leaseMs);
      await keepLeases(bus, coordinator);
      return new ClusterHost(settings, local, coordinator);
    } catch (error) {
      await bus.nats.close();
      throw error;
    }
  }

  private constructor(settings: ClusterConfig, local: LocalHost, coordinator: Coordinator) {
    this.settings = settings;
    this.coordinator = coordinator;
    this.#local = local;
  }

  prepare(place: Place, checkout: Checkout, setup: Setup, signal: AbortSignal): Promise<Prepared> {
    if (!place.worker) return this.#local.prepare(place, checkout, setup, signal);
    const call = async (): Promise<Call> => {
      if (checkout.kind !== 'branch') return { method: 'prepare', checkout, setup };
      await this.#local.takeFromOthers({ ...place, name: '-' }, checkout.branch);
      const { git } = await gitSettings(place.project);
      return { method: 'prepare', checkout, setup, tip: await git.commitOf(`refs/heads/${checkout.branch}`) };
    };
    return this.#askInOrder(place, call, setup, signal);
  }

  commit(place: Place, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    if (!place.worker) return this.#local.commit(place, request, signal);
    return this.#askInOrder(place, { method: 'commit', request }, request.setup, signal);
  }

  checkpoint(place: Place, message: string, scope: Scope): Promise<Checkpoint> {
    if (!place.worker) return this.#local.checkpoint(place, message, scope);
    return this.#askInOrder(place, { method: 'checkpoint', message, scope });
  }

  /** Only shared folders are evicted from, and those are always on this machine. */
  evict(place: Place): Promise<void> {
    return this.#local.evict(place);
  }

  hook(place: Place, request: HookRequest, signal: AbortSignal): Promise<Failure | undefined> {
    if (!place.worker) return this.#local.hook(place, request, signal);
    return this.#askInOrder(place, { method: 'hook', request }, request.setup, signal);
  }

  save(place: Place, release: boolean): Promise<string | undefined> {
    if (!place.worker) return this.#local.save(place, release);
    return this.#askInOrder<string | undefined>(place, { method: 'save', release }).catch(ignoreDetached);
  }

  /** Checks whose worker is lost are run again elsewhere. */
  async check(place: Place, request: CheckRequest, signal: AbortSignal): Promise<Checked> {
    for (;;) {
      const worker = place.worker ?? this.#pickCheckWorker(place.runId);
      if (!worker) return this.#local.check(place, request, signal);
      try {
        const call: Call = { method: 'check', request };
        return await this.#askInOrder<Checked>({ ...place, worker }, call, request.setup, signal);
      } catch (error) {
        if (place.worker || signal.aborted || this.coordinator.registry.holdsLease(worker)) throw error;
      }
    }
  }

  judge(place: Place, request: PermissionRequest, policy: Policy): Promise<Judgement> {
    if (!place.worker) return this.#local.judge(place, request, policy);
    return this.#ask(place, { method: 'judge', request, policy });
  }

  async inventory(runId: string): ReturnType<Host['inventory']> {
    const lists = this.coordinator.workersOf(runId).map(async (worker) => {
      const order = { kind: 'inventory', id: randomUUID(), runId } as const;
      const list = await this.coordinator.channel(runId).ask<{ name: string; bytes: number }[]>(worker, order);
      return list.map((entry) => ({ ...entry, worker }));
    });
    return (await Promise.all([this.#local.inventory(runId), ...lists])).flat();
  }

  remove(place: Place): Promise<void> {
    return place.worker ? this.#askInOrder(place, { method: 'remove' }) : this.#local.remove(place);
  }

  /** A worker is told only the provider's id: it has its own command and credentials. */
  async launch(place: Place, launch: Launch, link: AgentLink, signal: AbortSignal): Promise<Session> {
    if (!place.worker) return this.#local.launch(place, launch, link, signal);
    const { provider, ...rest } = launch;
    this.adopt(place, link);
    return this.#askInOrder(place, { method: 'launch', launch: rest, provider: provider.id }, undefined, signal);
  }

  /** Starts receiving the reports of an agent on a worker, which may already be running. */
  adopt(place: Place, link: AgentLink): void {
    this.#channel(place).link(place.worker ?? '', place.name, link);
  }

  async prompt(place: Place, prompt: Prompt, sent: () => void, turn: number): Promise<TurnEnd> {
    if (!place.worker) return this.#local.prompt(place, prompt, sent);
    // The id is the same after a restart, so the worker can tell a repeated request from a new prompt.
    const id = `${place.runId} ${place.name} turn ${turn}`;
    const call: Call = { method: 'prompt', prompt };
    return this.#channel(place).ask(place.worker, { kind: 'call', id, place, call }, undefined, sent);
  }

  choose(place: Place, models: ModelRequest[]): Promise<Session | undefined> {
    return place.worker ? this.#ask(place, { method: 'choose', models }) : this.#local.choose(place, models);
  }

  cancel(place: Place): void {
    // If the worker can't be reached, the turn itself fails and reports that, so this error is only logged.
    if (place.worker)
      this.#ask(place, { method: 'cancel' }).catch((error) => log.error('cancelling a turn failed', error));
    else this.#local.cancel(place);
  }

  halt(place: Place): Promise<void> {
    return place.worker ? this.#ask<void>(place, { method: 'halt' }).catch(ignoreDetached) : this.#local.halt(place);
  }

  /** Ends the agents on this machine. Those on workers keep running. */
  async close(): Promise<void> {
    await Promise.all([this.#local.close(), this.coordinator.close()]);
  }

  /** Returns the worker that should run the run's checks, or undefined if they run on this machine. */
  #pickCheckWorker(runId: string): string | undefined {
    if (this.settings.checks !== 'workers' || this.coordinator.owner.staysHere(runId)) return undefined;
    const ready = this.coordinator.registry.active().flatMap(({ id, state }) => (state === 'ready' ? [id] : []));
    const worker =
      ready.find((id) => id === this.#checkWorkers.get(runId)) ?? ready[this.#checkWorkers.size % ready.length];
    if (worker) this.#checkWorkers.set(runId, worker);
    return worker;
  }

  /** Only under the default mode does a worker go on without its sandbox. Under any other, it refuses the call. */
  #reportMissingSandbox({ runId, worker, sandbox }: Place): void {
    if (!sandbox || sandbox.mode) return;
    const { registry, owner } = this.coordinator;
    const record = registry.active().find(({ id }) => id === worker);
    if (record?.sandboxProblem) owner.runsUnconfined(runId, record.name, record.sandboxProblem);
  }

  #channel({ runId, project }: Place) {
    return Object.assign(this.coordinator.channel(runId), { project });
  }

  async #ask<T>(place: Place, call: Call): Promise<T> {
    return this.#channel(place).ask(place.worker ?? '', { kind: 'call', id: randomUUID(), place, call });
  }

  /**
   * Sends a call once the earlier calls for the same place have finished. If `setup` is given, the local files are sent
   * with it, unless the worker already has them as they are.
   */
  #askInOrder<T>(place: Place, call: Call | (() => Promise<Call>), setup?: Setup, signal?: AbortSignal): Promise<T> {
    const { worker = '', runId, name, project } = place;
    return this.#lock.acquire(`${worker} ${runId} ${name}`, async () => {
      const [readyCall, files] = await Promise.all([
        typeof call === 'function' ? call() : call,
        setup && readLocalFiles(project, setup.copy, this.coordinator.owner.secrets),
      ]);
      this.#reportMissingSandbox(place);
      const key = `${worker} ${project.gitDir}`;
      const digest = files && createHash('sha256').update(JSON.stringify(files)).digest('hex');
      const changedFiles = this.#sentFileDigests.get(key) === digest ? undefined : files;
      const order = { kind: 'call', id: randomUUID(), place, call: readyCall, kit: changedFiles } as const;
      const value = await this.#channel(place).ask<T>(worker, order, signal);
      if (changedFiles && digest) this.#sentFileDigests.set(key, digest);
      return value;
    });
  }
}
