import type { Provider } from '../protocol/provider.ts';
import type { Owner } from './owner.ts';
import type { Heartbeat, LeaseReply } from './protocol.ts';

const STORAGE_KEY = 'cluster workers';
const MAX_WORKERS = 500;
const MAX_FORMER_WORKERS = 100;
/** How many heartbeats a worker may miss before it gets no new agents. */
const SILENT_AFTER = 3;

export interface WorkerRecord extends Omit<Heartbeat, 'draining'> {
  state: 'ready' | 'draining' | 'silent' | 'lost' | 'left';
}

type ActiveWorker = WorkerRecord & { state: 'ready' | 'draining' | 'silent' };

const isActive = (worker: WorkerRecord): worker is ActiveWorker => worker.state !== 'lost' && worker.state !== 'left';

/** The workers and their leases. They are stored, so that a lost lease stays lost when the server restarts. */
export class WorkerRegistry {
  readonly #notes: Owner['notes'];
  readonly #maxMissed: number;
  readonly #missed = new Map<string, number>();
  #workers: WorkerRecord[];

  /** A lease ends once more than `maxMissed` ticks have passed without a heartbeat. */
  constructor(notes: Owner['notes'], maxMissed: number) {
    this.#notes = notes;
    this.#maxMissed = maxMissed;
    this.#workers = notes.get<WorkerRecord[]>(STORAGE_KEY) ?? [];
    for (const worker of this.active()) worker.state = 'silent';
  }

  /** The workers that hold a lease. */
  active(): ActiveWorker[] {
    return this.#workers.filter(isActive);
  }

  holdsLease(id: string): boolean {
    return this.active().some((worker) => worker.id === id);
  }

  /** The workers to show to the user: those with a lease, and each lost one until another of the same name joins. */
  shown(): WorkerRecord[] {
    const latest = new Map(this.#workers.map((worker) => [worker.name, worker]));
    return this.#workers.filter(
      (worker) => isActive(worker) || (worker.state === 'lost' && latest.get(worker.name) === worker),
    );
  }

  /**
   * Finds a provider that a worker offers, or the first one if `id` is undefined. Providers of former workers count
   * too, so that their agents can wait for a new worker.
   */
  provider(id: string | undefined): Provider | undefined {
    const offered = [...this.active(), ...this.#workers].flatMap(({ providers }) => providers);
    return offered.find((provider) => id === undefined || provider.id === id);
  }

  renew({ draining, ...heartbeat }: Heartbeat): LeaseReply {
    const known = this.#workers.find(({ id }) => id === heartbeat.id);
    if (known && !isActive(known)) return { lease: known.state === 'left' ? 'released' : 'lost' };
    if (!known && this.active().length >= MAX_WORKERS) {
      return { lease: 'refused', why: `The server has its limit of ${MAX_WORKERS} workers.` };
    }
    const worker: WorkerRecord = { ...heartbeat, state: draining ? 'draining' : 'ready' };
    this.#missed.delete(heartbeat.id);
    if (known) Object.assign(known, worker);
    else this.#store([...this.#workers, worker]);
    return { lease: 'renewed' };
  }

  /**
   * Call this once for each heartbeat interval in which heartbeats could arrive. Returns the ids of the workers just
   * lost.
   */
  tick(): string[] {
    return this.active().flatMap((worker) => {
      const missed = (this.#missed.get(worker.id) ?? 0) + 1;
      this.#missed.set(worker.id, missed);
      if (missed > SILENT_AFTER) worker.state = 'silent';
      if (missed <= this.#maxMissed) return [];
      this.end(worker.id, 'lost');
      return [worker.id];
    });
  }

  end(id: string, state: 'lost' | 'left'): void {
    const workers = this.#workers.map((worker) => (worker.id === id ? { ...worker, state, runs: {} } : worker));
    const forgotten = workers.filter((worker) => !isActive(worker) && worker.id !== id).slice(0, -MAX_FORMER_WORKERS);
    this.#missed.delete(id);
    this.#store(workers.filter((worker) => !forgotten.includes(worker)));
  }

  #store(workers: WorkerRecord[]): void {
    this.#notes.set(STORAGE_KEY, () => workers);
    this.#workers = workers;
  }
}
