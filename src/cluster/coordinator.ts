import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Outbox } from './batches.ts';
import { Bundles } from './bundles.ts';
import type { Bus } from './bus.ts';
import type { LeaseKeeper } from './leases.ts';
import type { Owner } from './owner.ts';
import { HEARTBEAT_MS, type Heartbeat, type LeaseReply, type Order } from './protocol.ts';
import { type ChannelContext, RunChannel, readPositionKey } from './run-channel.ts';
import { subjectOf } from './streams.ts';
import { WorkerRegistry } from './worker-registry.ts';

const CLOSING_TIMEOUT_MS = 60_000;
const FINAL_FLUSH_MS = 2000;

/** Fails the calls of a run that the server has stopped driving while its agents keep running on workers. */
export class Detached extends Error {}

/** The server's side of the cluster. It holds a channel for each run and an outbox for each worker. */
export class Coordinator implements ChannelContext, LeaseKeeper {
  readonly bus: Bus;
  readonly bundles: Bundles;
  readonly registry: WorkerRegistry;
  readonly owner: Owner;
  readonly #id = randomUUID();
  readonly #outboxes = new Map<string, Outbox<Order>>();
  readonly #channels = new Map<string, RunChannel>();
  readonly #deadlines = new Map<string, NodeJS.Timeout>();
  readonly #detached = new Set<string>();

  constructor(bus: Bus, owner: Owner, leaseMs: number) {
    this.bus = bus;
    this.owner = owner;
    this.bundles = new Bundles(bus, join(owner.stateDir, 'bundles'));
    this.registry = new WorkerRegistry(owner.notes, Math.ceil(leaseMs / HEARTBEAT_MS));
  }

  outboxFor(worker: string): Outbox<Order> {
    const outbox = this.#outboxes.get(worker) ?? new Outbox(this.bus, subjectOf('orders', worker), this.#id);
    this.#outboxes.set(worker, outbox);
    return outbox;
  }

  channel(runId: string): RunChannel {
    if (this.#detached.has(runId)) throw new Detached();
    const channel = this.#channels.get(runId) ?? new RunChannel(this, runId);
    this.#channels.set(runId, channel);
    return channel;
  }

  /** The ids of the workers that may have worktrees of the run. */
  workersOf(runId: string): string[] {
    const used = this.#channels.get(runId)?.workers;
    return this.registry.active().flatMap(({ id, runs }) => (runId in runs || used?.has(id) ? [id] : []));
  }

  /** Renews the worker's lease, and releases a draining worker once nothing needs it. */
  onHeartbeat(heartbeat: Heartbeat): LeaseReply {
    const { id } = heartbeat;
    const wasDraining = this.registry.active().some((worker) => worker.id === id && worker.state === 'draining');
    const reply = this.registry.renew(heartbeat);
    if (reply.lease !== 'renewed') return reply;
    this.#dismissUndrivenRuns(heartbeat);
    if (!heartbeat.draining) return reply;
    if (!wasDraining) this.owner.replan();
    const isBusy = [...this.#channels.values()].some((channel) => channel.hasPendingCalls(id));
    if (isBusy || this.owner.hasAgentsOn(id) || Object.values(heartbeat.runs).includes(true)) return reply;
    this.registry.end(id, 'left');
    this.#outboxes.delete(id);
    return { lease: 'released' };
  }

  #dismissUndrivenRuns({ id, runs }: Heartbeat): void {
    for (const [runId, hasRunningAgents] of Object.entries(runs)) {
      const status = this.owner.runStatus(runId);
      if (status === 'over' || (status === 'stopped' && hasRunningAgents))
        this.outboxFor(id).send({ kind: 'dismiss', runId, over: status === 'over' });
    }
  }

  /** Counts one heartbeat interval against every lease, and fails the calls to workers whose lease has run out. */
  tick(): void {
    const lost = this.registry.tick();
    // Replan first, so that the engine has dropped the calls to lost workers before those calls fail.
    this.owner.replan();
    for (const id of lost) {
      this.#outboxes.delete(id);
      for (const channel of this.#channels.values()) channel.failPending(new Error('its worker was lost'), id);
    }
  }

  /**
   * Call this when the server begins to stop driving a run. With `detach`, its agents keep running and its calls fail
   * at once. Otherwise its calls have a minute to end the agents and save their work.
   */
  beginClosing(runId: string, detach: boolean): void {
    if (detach) {
      this.#detached.add(runId);
      this.#channels.get(runId)?.close(new Detached());
    } else if (!this.#deadlines.has(runId)) {
      const giveUp = () => this.channel(runId).close(new Error('its worker could not be reached for a minute'));
      this.#deadlines.set(runId, setTimeout(() => this.#detached.has(runId) || giveUp(), CLOSING_TIMEOUT_MS).unref());
    }
  }

  /**
   * Forgets a run that is no longer driven. If the run is `over`, the workers are told to remove its worktrees, unless
   * it was detached. Returns true if it was detached.
   */
  release(runId: string, over: boolean): boolean {
    const channel = this.#channels.get(runId);
    const detached = this.#detached.delete(runId);
    clearTimeout(this.#deadlines.get(runId));
    this.#deadlines.delete(runId);
    if (over && !detached)
      for (const id of this.workersOf(runId)) this.outboxFor(id).send({ kind: 'dismiss', runId, over });
    this.#channels.delete(runId);
    channel?.close(new Error('the run is no longer driven'));
    if (over && !detached && channel) this.owner.notes.set(readPositionKey(runId), () => undefined);
    return detached;
  }

  async close(): Promise<void> {
    for (const channel of this.#channels.values()) channel.close(new Detached());
    const sent = Promise.all(Array.from(this.#outboxes.values(), (outbox) => outbox.flush()));
    await Promise.race([sent, sleep(FINAL_FLUSH_MS, undefined, { ref: false })]);
    await this.bus.nats.close();
  }
}
