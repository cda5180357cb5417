import AsyncLock from 'async-lock';
import { messageOf, ProviderFault } from '../core/base/errors.ts';
import type { Place } from '../host/host.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { Provider } from '../protocol/provider.ts';
import { readLog } from './logs.ts';
import type { Mirror } from './mirror.ts';
import type { Call, Order, Report, Result } from './protocol.ts';
import type { Reporter } from './reporter.ts';

type CallOrder = Extract<Order, { kind: 'call' }>;

/** These don't wait for other work on their place. */
const AT_ONCE: Call['method'][] = ['prompt', 'judge', 'choose', 'cancel', 'halt'];
/** These may move a task's branch. */
const SHIPPING: Call['method'][] = ['prepare', 'commit', 'checkpoint', 'save', 'remove'];

function commitsOf(call: Call): string[] {
  if (call.method === 'commit') return [call.request.head];
  if (call.method === 'check' || call.method === 'hook') return [call.request.commit];
  if (call.method !== 'prepare') return [];
  const { checkout, tip } = call;
  return checkout.kind === 'branch' ? [checkout.head, ...(tip ? [tip] : [])] : [checkout.commit];
}

const faultOf = (error: unknown): Result['error'] => ({
  message: messageOf(error),
  fault: error instanceof ProviderFault ? error.kind : undefined,
});

export interface Means {
  host: LocalHost;
  providers: Provider[];
  mirror: Mirror;
  reporter: Reporter;
}

/** Carries out a run's calls on a worker, with the local host. */
export class Desk {
  readonly #means: Means;
  readonly #lock = new AsyncLock();
  readonly #places = new Map<string, Place>();
  /** The agents that have a process. */
  readonly #aloft = new Map<string, AbortController>();
  /** What was reported of each agent's latest turn, for a server that asks for it again. */
  readonly #turns = new Map<string, { id: string; reports: Report[] }>();

  constructor(means: Means) {
    this.#means = means;
  }

  get aloft(): boolean {
    return this.#aloft.size > 0;
  }

  /** Reports the result, and never rejects. */
  async serve(order: CallOrder, signal: AbortSignal): Promise<void> {
    const { mirror, reporter } = this.#means;
    const { id, call } = order;
    const { runId, name, project } = order.place;
    const place = { runId, name, project: mirror.projectFor(project) };
    const reports: Report[] = [];
    if (call.method === 'prompt') {
      const known = this.#turns.get(name);
      if (known?.id === id) return void known.reports.map((report) => reporter.send(report));
      this.#turns.set(name, { id, reports });
    }
    const say = (report: Report) => {
      reports.push(report);
      reporter.send(report);
    };
    const work = async () => {
      const result: Result = { kind: 'result', id };
      try {
        if (!AT_ONCE.includes(call.method)) await this.#stock(place, order, signal);
        result.value = await this.#perform(place, call, signal, () => say({ kind: 'sent', id }));
        result.log = await readLog(result.value);
      } catch (error) {
        result.error = faultOf(error);
      }
      if (call.method === 'prompt' || call.method === 'halt') reporter.endText(name);
      if (!SHIPPING.includes(call.method)) return say(result);
      await mirror
        .ship(runId, call.method === 'commit' ? call.request.branch : undefined, (shipment) =>
          say({ ...result, shipment }),
        )
        .catch((error) => say({ ...result, error: faultOf(error) }));
    };
    await (AT_ONCE.includes(call.method) ? work() : this.#lock.acquire(name, work));
  }

  /** Ends the agents and saves their work, which is sent home. With `remove`, the worktrees that are saved go. */
  async dismiss(remove: boolean): Promise<void> {
    const { host, mirror, reporter } = this.#means;
    const places = [...this.#places.values()];
    await Promise.allSettled(
      places.map(async (place) => {
        await this.#halt(place);
        await this.#lock.acquire(place.name, () => (remove ? host.remove(place) : host.save(place, false)));
      }),
    );
    if (!places[0]) return;
    await mirror.ship(places[0].runId, undefined, (shipment) => {
      if (shipment) reporter.send({ kind: 'result', id: 'dismissed', shipment });
    });
  }

  #stock(place: Place, { call, kit }: CallOrder, signal: AbortSignal): Promise<void> {
    const { mirror, reporter } = this.#means;
    this.#places.set(place.name, place);
    return mirror.stock(
      { runId: place.runId, subdir: place.project.subdir, commits: commitsOf(call), kit },
      (wants, haves) => reporter.ask({ kind: 'fetch', wants, haves }, signal),
    );
  }

  async #perform(place: Place, call: Call, signal: AbortSignal, sent: () => void): Promise<unknown> {
    const { host, mirror } = this.#means;
    switch (call.method) {
      case 'prepare': {
        const { checkout, setup, tip } = call;
        if (checkout.kind === 'branch') {
          const release = () => host.takeFromOthers({ ...place, name: '-' }, checkout.branch);
          await mirror.hand(place.runId, checkout.branch, tip, release);
        }
        return host.prepare(place, checkout, setup, signal);
      }
      case 'commit':
        return host.commit(place, call.request, signal);
      case 'checkpoint':
        return host.checkpoint(place, call.message, call.scope);
      case 'hook':
        return host.hook(place, call.request, signal);
      case 'save':
        return host.save(place, call.release);
      case 'check':
        return host.check(place, call.request, signal);
      case 'judge':
        return host.judge(place, call.request, call.policy);
      case 'launch':
        return this.#launch(place, call, signal);
      case 'prompt': {
        const end = await host.prompt(place, call.prompt, sent);
        if (end.reason === 'lost') await this.#halt(place);
        return end;
      }
      case 'choose':
        return host.choose(place, call.models);
      case 'halt':
        return this.#halt(place);
      default:
        return host[call.method](place);
    }
  }

  async #launch(place: Place, call: Extract<Call, { method: 'launch' }>, signal: AbortSignal) {
    const { host, providers, reporter } = this.#means;
    const provider = providers.find(({ id }) => id === call.provider);
    if (!provider) throw new Error(`This worker does not have the provider ${call.provider}.`);
    await this.#halt(place);
    const life = new AbortController();
    const end = () => {
      life.abort();
      if (this.#aloft.get(place.name) === life) this.#aloft.delete(place.name);
    };
    const link = reporter.linkFor(place.name, life.signal);
    const lost = (detail: string) => {
      end();
      link.lost(detail);
    };
    this.#aloft.set(place.name, life);
    return host.launch(place, { ...call.launch, provider }, { ...link, lost }, signal).catch((error) => {
      end();
      throw error;
    });
  }

  async #halt(place: Place): Promise<void> {
    const life = this.#aloft.get(place.name);
    await this.#means.host.halt(place);
    life?.abort();
    if (this.#aloft.get(place.name) === life) this.#aloft.delete(place.name);
  }
}
