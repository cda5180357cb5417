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
import type { Judgement, Policy } from '../permissions/policy.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import { Bus } from './bus.ts';
import { Detached, Exchange } from './exchange.ts';
import { packKit } from './kit.ts';
import { keepLeases } from './leases.ts';
import type { Owner } from './owner.ts';
import type { Call } from './protocol.ts';

function unlessDetached(error: unknown): void {
  if (!(error instanceof Detached)) throw error;
}

/** Does the work for a place on the worker that it names, and on this machine if it names none. */
export class ClusterHost implements Host {
  readonly settings: ClusterConfig;
  readonly exchange: Exchange;
  readonly #local: LocalHost;
  readonly #lock = new AsyncLock();
  /** A digest of the kit that each worker has for each repository. */
  readonly #kits = new Map<string, string>();
  /** Where each run's checks last ran, and so are set up. */
  readonly #checkers = new Map<string, string>();

  static async open(settings: ClusterConfig, local: LocalHost, owner: Owner): Promise<ClusterHost> {
    const bus = await Bus.open(settings);
    try {
      const exchange = new Exchange(bus, owner, settings.leaseMs);
      await keepLeases(bus, exchange);
      return new ClusterHost(settings, local, exchange);
    } catch (error) {
      await bus.nats.close();
      throw error;
    }
  }

  private constructor(settings: ClusterConfig, local: LocalHost, exchange: Exchange) {
    this.settings = settings;
    this.exchange = exchange;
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
    return this.#inOrder(place, call, setup, signal);
  }

  commit(place: Place, request: CommitRequest, signal: AbortSignal): Promise<Committed> {
    if (!place.worker) return this.#local.commit(place, request, signal);
    return this.#inOrder(place, { method: 'commit', request }, request.setup, signal);
  }

  checkpoint(place: Place, message: string, scope: Scope): Promise<Checkpoint> {
    if (!place.worker) return this.#local.checkpoint(place, message, scope);
    return this.#inOrder(place, { method: 'checkpoint', message, scope });
  }

  /** A shared folder is always on this machine. */
  evict(place: Place): Promise<void> {
    return this.#local.evict(place);
  }

  hook(place: Place, request: HookRequest, signal: AbortSignal): Promise<Failure | undefined> {
    if (!place.worker) return this.#local.hook(place, request, signal);
    return this.#inOrder(place, { method: 'hook', request }, request.setup, signal);
  }

  save(place: Place, release: boolean): Promise<void> {
    if (!place.worker) return this.#local.save(place, release);
    return this.#inOrder<void>(place, { method: 'save', release }).catch(unlessDetached);
  }

  /** Checks whose worker is lost are run again elsewhere. */
  async check(place: Place, request: CheckRequest, signal: AbortSignal): Promise<Checked> {
    for (;;) {
      const worker = place.worker ?? this.#checker(place.runId);
      if (!worker) return this.#local.check(place, request, signal);
      try {
        const call: Call = { method: 'check', request };
        return await this.#inOrder<Checked>({ ...place, worker }, call, request.setup, signal);
      } catch (error) {
        if (place.worker || signal.aborted || this.exchange.roster.holdsLease(worker)) throw error;
      }
    }
  }

  judge(place: Place, request: PermissionRequest, policy: Policy): Promise<Judgement> {
    if (!place.worker) return this.#local.judge(place, request, policy);
    return this.#ask(place, { method: 'judge', request, policy });
  }

  async inventory(runId: string): ReturnType<Host['inventory']> {
    const lists = this.exchange.holders(runId).map(async (worker) => {
      const order = { kind: 'inventory', id: randomUUID(), runId } as const;
      const list = await this.exchange.channel(runId).ask<{ name: string; bytes: number }[]>(worker, order);
      return list.map((entry) => ({ ...entry, worker }));
    });
    return (await Promise.all([this.#local.inventory(runId), ...lists])).flat();
  }

  remove(place: Place): Promise<void> {
    return place.worker ? this.#inOrder(place, { method: 'remove' }) : this.#local.remove(place);
  }

  /** A worker is told only the provider's id: it has its own command and credentials. */
  async launch(place: Place, launch: Launch, link: AgentLink, signal: AbortSignal): Promise<Session> {
    if (!place.worker) return this.#local.launch(place, launch, link, signal);
    const { provider, ...rest } = launch;
    this.adopt(place, link);
    return this.#inOrder(place, { method: 'launch', launch: rest, provider: provider.id }, undefined, signal);
  }

  /** Hears an agent that is already running on a worker. */
  adopt(place: Place, link: AgentLink): void {
    this.#channel(place).link(place.worker ?? '', place.name, link);
  }

  async prompt(place: Place, prompt: Prompt, sent: () => void, turn: number): Promise<TurnEnd> {
    if (!place.worker) return this.#local.prompt(place, prompt, sent);
    const id = `${place.runId} ${place.name} turn ${turn}`;
    const call: Call = { method: 'prompt', prompt };
    return this.#channel(place).ask(place.worker, { kind: 'call', id, place, call }, undefined, sent);
  }

  choose(place: Place, models: ModelRequest[]): Promise<Session | undefined> {
    return place.worker ? this.#ask(place, { method: 'choose', models }) : this.#local.choose(place, models);
  }

  cancel(place: Place): void {
    // If the worker can't be asked, its turn fails too, and that is reported.
    if (place.worker) this.#ask(place, { method: 'cancel' }).catch(() => {});
    else this.#local.cancel(place);
  }

  halt(place: Place): Promise<void> {
    return place.worker ? this.#ask<void>(place, { method: 'halt' }).catch(unlessDetached) : this.#local.halt(place);
  }

  /** The workers' agents go on. */
  async close(): Promise<void> {
    await Promise.all([this.#local.close(), this.exchange.close()]);
  }

  #checker(runId: string): string | undefined {
    if (this.settings.checks !== 'workers' || this.exchange.owner.staysHere(runId)) return undefined;
    const ready = this.exchange.roster.living().flatMap(({ id, state }) => (state === 'ready' ? [id] : []));
    const worker = ready.find((id) => id === this.#checkers.get(runId)) ?? ready[this.#checkers.size % ready.length];
    if (worker) this.#checkers.set(runId, worker);
    return worker;
  }

  #channel({ runId, project }: Place) {
    return Object.assign(this.exchange.channel(runId), { project });
  }

  async #ask<T>(place: Place, call: Call): Promise<T> {
    return this.#channel(place).ask(place.worker ?? '', { kind: 'call', id: randomUUID(), place, call });
  }

  /** With `setup`, the kit goes along if it has changed. */
  #inOrder<T>(place: Place, call: Call | (() => Promise<Call>), setup?: Setup, signal?: AbortSignal): Promise<T> {
    const { worker = '', runId, name, project } = place;
    return this.#lock.acquire(`${worker} ${runId} ${name}`, async () => {
      const [made, kit] = await Promise.all([
        typeof call === 'function' ? call() : call,
        setup && packKit(project, setup.copy, this.exchange.owner.secrets),
      ]);
      const key = `${worker} ${project.gitDir}`;
      const digest = kit && createHash('sha256').update(JSON.stringify(kit)).digest('hex');
      const news = this.#kits.get(key) === digest ? undefined : kit;
      const order = { kind: 'call', id: randomUUID(), place, call: made, kit: news } as const;
      const value = await this.#channel(place).ask<T>(worker, order, signal);
      if (news && digest) this.#kits.set(key, digest);
      return value;
    });
  }
}
