import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Place } from '../host/host.ts';
import { LocalHost } from '../host/local-host.ts';
import { Processes } from '../processes/processes.ts';
import type { Provider } from '../protocol/provider.ts';
import { Secrets } from '../secrets/secrets.ts';
import { Bundles } from './bundles.ts';
import { type Address, Bus } from './bus.ts';
import { Desk } from './desk.ts';
import { Inbox, type Letter } from './mail.ts';
import { Mirror } from './mirror.ts';
import { BEAT, BEAT_MS, type Beat, type Order, ROLL_CALL, type Verdict } from './protocol.ts';
import { Reporter } from './reporter.ts';

const FAREWELL_MS = 10_000;
/** Unanswered beats after which a draining worker takes the server to be down. */
const PATIENCE = 3;

export interface WorkerOptions {
  address: Address;
  name: string;
  version: string;
  slots: number;
  /** A real path, which no other process uses. */
  dir: string;
  /** What agents inherit. */
  env: Record<string, string>;
  providers: Provider[];
  note(text: string): void;
}

/** A worker, for the length of one lease. Each lease has worktrees of its own, so a lost one can't touch the next's. */
export class Worker {
  readonly id = randomBytes(6).toString('hex');
  readonly #options: WorkerOptions;
  readonly #bus: Bus;
  readonly #processes: Processes;
  readonly #secrets = new Secrets();
  readonly #host: LocalHost;
  readonly #bundles: Bundles;
  readonly #mirrors = new Map<string, Mirror>();
  readonly #reporters = new Map<string, Reporter>();
  readonly #desks = new Map<string, Desk>();
  readonly #working = new Map<Promise<void>, { id?: string; control?: AbortController }>();
  readonly #events = new EventEmitter();
  /** The number of each server's last letter. A NATS that was killed may deliver those of an earlier server again. */
  readonly #taken = new Map<string, number>();
  #mood: 'working' | 'draining' | 'quitting' = 'working';

  /** Also ends whatever an earlier worker left running in its folder. */
  static async open(options: WorkerOptions): Promise<Worker> {
    const processes = new Processes(join(options.dir, 'processes'));
    await processes.reap();
    return new Worker(options, await Bus.open(options.address), processes);
  }

  private constructor(options: WorkerOptions, bus: Bus, processes: Processes) {
    const { dir, env, providers } = options;
    this.#options = options;
    this.#bus = bus;
    this.#processes = processes;
    // The host's also learn the files that the server sends, which need not be kept from it.
    const inLogs = new Secrets();
    for (const source of [env, ...providers.map((provider) => provider.env)]) {
      for (const secrets of [this.#secrets, inLogs]) secrets.learn(source);
    }
    this.#host = new LocalHost(join(dir, 'leases', this.id), env, processes, inLogs);
    this.#bundles = new Bundles(bus, join(dir, 'bundles'));
  }

  /** Takes no new agents, and leaves once the turns in flight have ended. Called again, it leaves at once. */
  drain(): void {
    this.#mood = this.#mood === 'working' ? 'draining' : 'quitting';
    this.#events.emit('beat');
  }

  /** Works until it has left or has lost its lease. Either way no process is left, and all work is saved. */
  async run(): Promise<'left' | 'lost'> {
    const inbox = new Inbox<Order>(this.#bus, 'orders', this.id, async (letter) => this.#take(letter));
    this.#bus.nats.subscribe(ROLL_CALL, { callback: () => void this.#events.emit('beat') });
    const verdict = await this.#beat();
    inbox.close();
    for (const { control } of this.#working.values()) control?.abort();
    const saved = Promise.allSettled(
      Array.from(this.#desks.values(), (desk) => desk.dismiss(verdict.lease === 'released')),
    );
    const sent = saved.then(() => Promise.all(Array.from(this.#reporters.values(), (reporter) => reporter.flush())));
    await this.#host.close();
    await Promise.race([sent, sleep(FAREWELL_MS, undefined, { ref: false })]);
    await this.#bus.nats.close();
    await Promise.all([saved, this.#processes.stopAll()]);
    if (verdict.lease === 'refused') throw new InputError(verdict.why);
    return verdict.lease === 'lost' ? 'lost' : 'left';
  }

  async #beat(): Promise<Verdict> {
    const { name, version, slots, note } = this.#options;
    const providers = this.#options.providers.map((given) => ({ ...given, command: '', args: [], env: {} }));
    let unanswered = PATIENCE - 1;
    let taken = false;
    while (this.#mood !== 'quitting') {
      const due = once(this.#events, 'beat', { signal: AbortSignal.timeout(BEAT_MS) }).catch(() => {});
      const runs = Object.fromEntries(Array.from(this.#desks, ([runId, desk]) => [runId, desk.aloft]));
      const beat: Beat = { id: this.id, name, slots, providers, runs, draining: this.#mood === 'draining' };
      const verdict = await this.#bus.nats
        .request(BEAT, JSON.stringify({ version, ...beat }), { timeout: BEAT_MS })
        .then(
          (reply) => reply.json<Verdict>(),
          () => undefined,
        );
      if (verdict && verdict.lease !== 'renewed') return verdict;
      if (verdict && (!taken || unanswered >= PATIENCE)) note('The server has taken this worker on.');
      taken ||= verdict !== undefined;
      unanswered = verdict ? 0 : unanswered + 1;
      if (unanswered === PATIENCE)
        note(`The server does not answer. ${taken ? 'Turns in flight go on.' : 'Waiting for it to start.'}`);
      if (beat.draining && unanswered >= PATIENCE && this.#working.size === 0) break;
      await due;
    }
    return { lease: 'renewed' };
  }

  #take({ from, number, items }: Letter<Order>): void {
    if (number <= (this.#taken.get(from) ?? 0)) return;
    // A new server asks again for all that it wants. Only turns go on: they can't be aborted, nor be repeated.
    if (!this.#taken.has(from)) for (const { control } of this.#working.values()) control?.abort();
    this.#taken.set(from, number);
    for (const order of items) this.#obey(order);
  }

  #obey(order: Order): void {
    if (order.kind === 'call') {
      const control = new AbortController();
      this.#track(this.#desk(order.place).serve(order, control.signal), { id: order.id, control });
    } else if (order.kind === 'abort') {
      for (const { id, control } of this.#working.values()) if (id === order.id) control?.abort();
    } else if (order.kind === 'answer') {
      for (const reporter of this.#reporters.values()) reporter.answered(order);
    } else if (order.kind === 'attach') {
      this.#reporters.get(order.runId)?.askAgain();
    } else if (order.kind === 'inventory') {
      const reporter = this.#reporter(order.runId);
      const send = (value: unknown) => reporter.send({ kind: 'result', id: order.id, value });
      this.#track(this.#host.inventory(order.runId).then(send));
    } else {
      const desk = this.#desks.get(order.runId);
      if (order.over) this.#desks.delete(order.runId);
      if (desk) this.#track(desk.dismiss(order.over));
    }
  }

  #track(work: Promise<void>, about: { id?: string; control?: AbortController } = {}): void {
    this.#working.set(work, about);
    void work.catch((error) => this.#options.note(messageOf(error))).finally(() => this.#working.delete(work));
  }

  #reporter(runId: string): Reporter {
    const reporter = this.#reporters.get(runId) ?? new Reporter(this.#bus, runId, this.id, this.#secrets);
    this.#reporters.set(runId, reporter);
    return reporter;
  }

  #desk({ runId, project }: Place): Desk {
    const { dir, providers } = this.#options;
    const mirror = this.#mirrors.get(project.gitDir) ?? new Mirror(join(dir, 'repositories'), project, this.#bundles);
    const desk =
      this.#desks.get(runId) ?? new Desk({ host: this.#host, providers, mirror, reporter: this.#reporter(runId) });
    this.#mirrors.set(project.gitDir, mirror);
    this.#desks.set(runId, desk);
    return desk;
  }
}
