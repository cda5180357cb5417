import AsyncLock from 'async-lock';
import { messageOf, ProviderFault } from '../core/base/errors.ts';
import type { Place } from '../host/host.ts';
import type { LocalHost } from '../host/local-host.ts';
import type { Provider } from '../protocol/provider.ts';
import type { AttachmentCopies } from './attachments.ts';
import { readLog } from './logs.ts';
import type { Call, Order, Report, Result } from './protocol.ts';
import type { Reporter } from './reporter.ts';
import type { WorkerRepository } from './worker-repository.ts';

type CallOrder = Extract<Order, { kind: 'call' }>;

/** These methods run at once. All others wait for the earlier calls for the same place. */
const UNQUEUED_METHODS: Call['method'][] = ['prompt', 'judge', 'choose', 'cancel', 'halt'];
/** These methods may move a task's branch, so their results carry branch updates. */
const BRANCH_MOVING_METHODS: Call['method'][] = ['prepare', 'commit', 'checkpoint', 'save', 'remove'];

/** The commits that must be in the worker's repository before the call can run. */
function requiredCommits(call: Call): string[] {
  if (call.method === 'commit') return [call.request.head];
  if (call.method === 'check' || call.method === 'hook') return [call.request.commit];
  if (call.method !== 'prepare') return [];
  const { checkout, tip } = call;
  return checkout.kind === 'branch' ? [checkout.head, ...(tip ? [tip] : [])] : [checkout.commit];
}

const toWireError = (error: unknown): Result['error'] => ({
  message: messageOf(error),
  fault: error instanceof ProviderFault ? error.kind : undefined,
});

export interface Dependencies {
  host: LocalHost;
  providers: Provider[];
  repository: WorkerRepository;
  reporter: Reporter;
  attachments: AttachmentCopies;
}

/** Runs the server's calls for one run on a worker, using the worker's local host. */
export class CallRunner {
  readonly #dependencies: Dependencies;
  readonly #lock = new AsyncLock();
  readonly #places = new Map<string, Place>();
  /** The agents that have a process, each with a controller that is aborted when the process ends. */
  readonly #running = new Map<string, AbortController>();
  /** The reports of each agent's latest turn. They are sent again if a restarted server repeats the prompt call. */
  readonly #turns = new Map<string, { id: string; reports: Report[] }>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  get hasRunningAgents(): boolean {
    return this.#running.size > 0;
  }

  /** Runs a call and reports its result or its error to the server. Never rejects. */
  async run(order: CallOrder, signal: AbortSignal): Promise<void> {
    const { repository, reporter } = this.#dependencies;
    const { id, call } = order;
    const { runId, name, project, sandbox, usesForge } = order.place;
    const place = { runId, name, sandbox, usesForge, project: repository.projectFor(project) };
    const reports: Report[] = [];
    if (call.method === 'prompt') {
      const known = this.#turns.get(name);
      if (known?.id === id) return void known.reports.map((report) => reporter.send(report));
      this.#turns.set(name, { id, reports });
    }
    const sendReport = (report: Report) => {
      reports.push(report);
      reporter.send(report);
    };
    const work = async () => {
      const result = await this.#resultOf(place, order, signal, () => sendReport({ kind: 'sent', id }));
      if (call.method === 'prompt' || call.method === 'halt') reporter.endText(name);
      if (!BRANCH_MOVING_METHODS.includes(call.method)) return sendReport(result);
      const committedBranch = call.method === 'commit' ? call.request.branch : undefined;
      await repository
        .bundleUpdates(runId, committedBranch, (updates) => sendReport({ ...result, shipment: updates }))
        .catch((error) => sendReport({ ...result, error: toWireError(error) }));
    };
    await (UNQUEUED_METHODS.includes(call.method) ? work() : this.#lock.acquire(name, work));
  }

  /**
   * Ends the run's agents, saves their work and sends it to the server. With `remove`, also removes the saved
   * worktrees.
   */
  async dismiss(remove: boolean): Promise<void> {
    const { host, repository, reporter } = this.#dependencies;
    const places = [...this.#places.values()];
    await Promise.allSettled(
      places.map(async (place) => {
        await this.#halt(place);
        await this.#lock.acquire(place.name, () => (remove ? host.remove(place) : host.save(place, false)));
      }),
    );
    if (remove) this.#dependencies.attachments.removeAll();
    if (!places[0]) return;
    await repository.bundleUpdates(places[0].runId, undefined, (updates) => {
      if (updates) reporter.send({ kind: 'result', id: 'dismissed', shipment: updates });
    });
  }

  async #resultOf(place: Place, order: CallOrder, signal: AbortSignal, sent: () => void): Promise<Result> {
    const result: Result = { kind: 'result', id: order.id };
    try {
      if (!UNQUEUED_METHODS.includes(order.call.method)) await this.#updateRepository(place, order, signal);
      result.value = await this.#perform(place, order.call, signal, sent);
      result.log = await readLog(result.value);
    } catch (error) {
      result.error = toWireError(error);
    }
    return result;
  }

  /** Fetches the commits and installs the local files that the call needs. */
  #updateRepository(place: Place, { call, kit }: CallOrder, signal: AbortSignal): Promise<void> {
    const { repository, reporter } = this.#dependencies;
    this.#places.set(place.name, place);
    return repository.update(
      { runId: place.runId, subdir: place.project.subdir, commits: requiredCommits(call), files: kit },
      (wants, haves) => reporter.ask({ kind: 'fetch', wants, haves }, signal),
    );
  }

  async #perform(place: Place, call: Call, signal: AbortSignal, sent: () => void): Promise<unknown> {
    const { host, repository, attachments } = this.#dependencies;
    switch (call.method) {
      case 'prepare': {
        const { checkout, setup, tip } = call;
        if (checkout.kind === 'branch') {
          const release = () => host.takeFromOthers({ ...place, name: '-' }, checkout.branch);
          await repository.syncBranch(place.runId, checkout.branch, tip, release);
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
        const files = call.prompt.attachments;
        if (files && !(await attachments.fetchFor(place.name, files))) return { reason: 'cancelled', words: '' };
        const end = await host.prompt(place, call.prompt, sent);
        if (end.reason === 'lost') await this.#halt(place);
        return end;
      }
      case 'choose':
        return host.choose(place, call.models);
      case 'cancel':
        attachments.cancel(place.name);
        return host.cancel(place);
      case 'halt':
        return this.#halt(place);
      default:
        return host[call.method](place);
    }
  }

  async #launch(place: Place, call: Extract<Call, { method: 'launch' }>, signal: AbortSignal) {
    const { host, providers, reporter } = this.#dependencies;
    const provider = providers.find(({ id }) => id === call.provider);
    if (!provider) throw new Error(`This worker does not have the provider ${call.provider}.`);
    await this.#halt(place);
    const lifetime = new AbortController();
    const end = () => {
      lifetime.abort();
      if (this.#running.get(place.name) === lifetime) this.#running.delete(place.name);
    };
    const link = reporter.linkFor(place.name, lifetime.signal);
    const lost = (detail: string) => {
      end();
      link.lost(detail);
    };
    this.#running.set(place.name, lifetime);
    return host.launch(place, { ...call.launch, provider }, { ...link, lost }, signal).catch((error) => {
      end();
      throw error;
    });
  }

  async #halt(place: Place): Promise<void> {
    const lifetime = this.#running.get(place.name);
    this.#dependencies.attachments.cancel(place.name);
    await this.#dependencies.host.halt(place);
    lifetime?.abort();
    if (this.#running.get(place.name) === lifetime) this.#running.delete(place.name);
  }
}
