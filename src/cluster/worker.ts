import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Place } from '../host/host.ts';
import { LocalHost } from '../host/local-host.ts';
import { openLogFile } from '../log/log-file.ts';
import { Processes } from '../processes/processes.ts';
import { Sandbox } from '../processes/sandbox/sandbox.ts';
import type { Provider } from '../protocol/provider.ts';
import { Secrets } from '../secrets/secrets.ts';
import { AttachmentCopies } from './attachments.ts';
import { type Batch, Inbox } from './batches.ts';
import { Bundles } from './bundles.ts';
import { type Address, Bus } from './bus.ts';
import { CallRunner } from './call-runner.ts';
import {
  DISCOVERY_SUBJECT,
  HEARTBEAT_MS,
  HEARTBEAT_SUBJECT,
  type Heartbeat,
  type LeaseReply,
  type Order,
} from './protocol.ts';
import { Reporter } from './reporter.ts';
import { ServerContact } from './server-contact.ts';
import { WorkerRepository } from './worker-repository.ts';

const FINAL_FLUSH_MS = 10_000;
export interface WorkerOptions {
  address: Address;
  name: string;
  version: string;
  slots: number;
  /** The worker's folder, with symbolic links resolved. No other process may use it. */
  dir: string;
  /** The environment that agents inherit. */
  env: Record<string, string>;
  providers: Provider[];
  note(text: string): void;
}

/** A worker, for the length of one lease. Each lease has its own worktrees, so a lost lease can't disturb the next. */
export class Worker {
  readonly id = randomBytes(6).toString('hex');
  readonly #options: WorkerOptions;
  readonly #bus: Bus;
  readonly #processes: Processes;
  readonly #secrets = new Secrets();
  readonly #sandbox: Sandbox;
  readonly #host: LocalHost;
  readonly #bundles: Bundles;
  readonly #repositories = new Map<string, WorkerRepository>();
  readonly #reporters = new Map<string, Reporter>();
  readonly #runners = new Map<string, CallRunner>();
  readonly #inFlight = new Map<Promise<void>, { id?: string; controller?: AbortController }>();
  readonly #events = new EventEmitter();
  /**
   * The number of the last batch from each server. After a crash, NATS may deliver an earlier server's batches again.
   */
  readonly #lastBatch = new Map<string, number>();
  #state: 'working' | 'draining' | 'quitting' = 'working';
  #sandboxProblem?: string;

  /** Connects to NATS, after ending any processes that an earlier worker in the same folder left running. */
  static async open(options: WorkerOptions): Promise<Worker> {
    const processes = new Processes(join(options.dir, 'processes'));
    await processes.reap();
    const worker = new Worker(options, await Bus.open(options.address), processes);
    worker.#sandboxProblem = await worker.#sandbox.prove();
    if (worker.#sandboxProblem) options.note(`This worker has no sandbox, because ${worker.#sandboxProblem}`);
    return worker;
  }

  private constructor(options: WorkerOptions, bus: Bus, processes: Processes) {
    const { dir, env, providers } = options;
    this.#options = options;
    this.#bus = bus;
    this.#processes = processes;
    // The host gets its own set of secrets, because it adds the values in the files that the server sends. Those are
    // masked in logs, but need not be hidden from the server.
    const hostSecrets = new Secrets();
    for (const source of [env, ...providers.map((provider) => provider.env)]) {
      for (const secrets of [this.#secrets, hostSecrets]) secrets.learn(source);
    }
    openLogFile(join(dir, 'diagnostic.log'), hostSecrets);
    this.#sandbox = new Sandbox(env);
    this.#sandbox.hide(dir, options.address.credentials, options.address.tls?.key);
    this.#host = new LocalHost(join(dir, 'leases', this.id), env, processes, hostSecrets, this.#sandbox);
    this.#bundles = new Bundles(bus, join(dir, 'bundles'));
  }

  /** Takes no new agents, and leaves once the turns in flight have ended. Called again, it leaves at once. */
  drain(): void {
    this.#state = this.#state === 'working' ? 'draining' : 'quitting';
    this.#events.emit('heartbeat');
  }

  /** Works until it has left or has lost its lease. Either way no process is left, and all work is saved. */
  async run(): Promise<'left' | 'lost'> {
    const inbox = new Inbox<Order>(this.#bus, 'orders', this.id, async (batch) => this.#handleBatch(batch));
    this.#bus.nats.subscribe(DISCOVERY_SUBJECT, { callback: () => void this.#events.emit('heartbeat') });
    const reply = await this.#keepLease();
    inbox.close();
    this.#abortCalls();
    const saved = Promise.allSettled(
      Array.from(this.#runners.values(), (runner) => runner.dismiss(reply.lease === 'released')),
    );
    const sent = saved.then(() => Promise.all(Array.from(this.#reporters.values(), (reporter) => reporter.flush())));
    await this.#host.close();
    await Promise.race([sent, sleep(FINAL_FLUSH_MS, undefined, { ref: false })]);
    await this.#bus.nats.close();
    await Promise.all([saved, this.#processes.stopAll()]);
    if (reply.lease === 'refused') throw new InputError(reply.why);
    return reply.lease === 'lost' ? 'lost' : 'left';
  }

  /** Sends heartbeats until the server ends the lease, whose reply is returned, or until the worker leaves by itself. */
  async #keepLease(): Promise<LeaseReply> {
    const contact = new ServerContact(this.#options.note);
    while (this.#state !== 'quitting') {
      const due = once(this.#events, 'heartbeat', { signal: AbortSignal.timeout(HEARTBEAT_MS) }).catch(() => {});
      const draining = this.#state === 'draining';
      const reply = await this.#sendHeartbeat(draining);
      if (reply && reply.lease !== 'renewed') return reply;
      if (reply) contact.answered();
      else contact.missed();
      if (draining && contact.isDown && this.#inFlight.size === 0) break;
      await due;
    }
    return { lease: 'renewed' };
  }

  /** Returns undefined if the server does not answer in time. */
  #sendHeartbeat(draining: boolean): Promise<LeaseReply | undefined> {
    const { name, version, slots } = this.#options;
    const providers = this.#options.providers.map((given) => ({ ...given, command: '', args: [], env: {} }));
    const runs = Object.fromEntries(Array.from(this.#runners, ([runId, runner]) => [runId, runner.hasRunningAgents]));
    const heartbeat: Heartbeat = {
      id: this.id,
      name,
      slots,
      providers,
      runs,
      draining,
      sandboxProblem: this.#sandboxProblem,
    };
    return this.#bus.nats
      .request(HEARTBEAT_SUBJECT, JSON.stringify({ version, ...heartbeat }), { timeout: HEARTBEAT_MS })
      .then(
        (message) => message.json<LeaseReply>(),
        () => undefined,
      );
  }

  #handleBatch({ from, number, items }: Batch<Order>): void {
    if (number <= (this.#lastBatch.get(from) ?? 0)) return;
    // A new server repeats every call that it still wants, so the old server's calls are aborted. Prompts ignore the
    // abort and go on, since they can't be repeated.
    if (!this.#lastBatch.has(from)) this.#abortCalls();
    this.#lastBatch.set(from, number);
    for (const order of items) this.#handleOrder(order);
  }

  #handleOrder(order: Order): void {
    switch (order.kind) {
      case 'call': {
        const controller = new AbortController();
        this.#track(this.#runner(order.place).run(order, controller.signal), { id: order.id, controller });
        break;
      }
      case 'abort':
        this.#abortCalls(order.id);
        break;
      case 'answer':
        for (const reporter of this.#reporters.values()) reporter.answered(order);
        break;
      case 'attach':
        this.#reporters.get(order.runId)?.askAgain();
        break;
      case 'inventory': {
        const reporter = this.#reporter(order.runId);
        const send = (value: unknown) => reporter.send({ kind: 'result', id: order.id, value });
        this.#track(this.#host.inventory(order.runId).then(send));
        break;
      }
      case 'dismiss': {
        const runner = this.#runners.get(order.runId);
        if (order.over) this.#runners.delete(order.runId);
        if (runner) this.#track(runner.dismiss(order.over));
        break;
      }
    }
  }

  /** Aborts the call with that id, or all calls if none is given. */
  #abortCalls(callId?: string): void {
    for (const { id, controller } of this.#inFlight.values())
      if (callId === undefined || id === callId) controller?.abort();
  }

  #track(work: Promise<void>, about: { id?: string; controller?: AbortController } = {}): void {
    this.#inFlight.set(work, about);
    void work.catch((error) => this.#options.note(messageOf(error))).finally(() => this.#inFlight.delete(work));
  }

  #reporter(runId: string): Reporter {
    const reporter = this.#reporters.get(runId) ?? new Reporter(this.#bus, runId, this.id, this.#secrets);
    this.#reporters.set(runId, reporter);
    return reporter;
  }

  #runner({ runId, project }: Place): CallRunner {
    const { dir, providers } = this.#options;
    const repository =
      this.#repositories.get(project.gitDir) ?? new WorkerRepository(join(dir, 'repositories'), project, this.#bundles);
    const [host, reporter] = [this.#host, this.#reporter(runId)];
    const runner =
      this.#runners.get(runId) ??
      new CallRunner({
        host,
        providers,
        repository,
        reporter,
        attachments: new AttachmentCopies(this.#bus, reporter, host.folders.attachmentsOf(runId)),
      });
    this.#repositories.set(project.gitDir, repository);
    this.#runners.set(runId, runner);
    return runner;
  }
}
