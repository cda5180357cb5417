import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bundles } from './bundles.ts';
import { type Bus, subjectOf } from './bus.ts';
import { Channel, markOf, type Post } from './channel.ts';
import type { Registrar } from './leases.ts';
import { Outbox } from './mail.ts';
import type { Owner } from './owner.ts';
import { BEAT_MS, type Beat, type Order, type Verdict } from './protocol.ts';
import { Roster } from './roster.ts';

const WIND_DOWN_MS = 60_000;
const FAREWELL_MS = 2000;

/** The server has let go of the run, whose agents go on without it. */
export class Detached extends Error {}

/** The server's end of the cluster: a channel for each run, and an outbox for each worker. */
export class Exchange implements Post, Registrar {
  readonly bus: Bus;
  readonly bundles: Bundles;
  readonly roster: Roster;
  readonly owner: Owner;
  readonly #id = randomUUID();
  readonly #outboxes = new Map<string, Outbox<Order>>();
  readonly #channels = new Map<string, Channel>();
  readonly #deadlines = new Map<string, NodeJS.Timeout>();
  readonly #detached = new Set<string>();

  constructor(bus: Bus, owner: Owner, leaseMs: number) {
    this.bus = bus;
    this.owner = owner;
    this.bundles = new Bundles(bus, join(owner.stateDir, 'bundles'));
    this.roster = new Roster(owner.notes, Math.ceil(leaseMs / BEAT_MS));
  }

  to(worker: string): Outbox<Order> {
    const outbox = this.#outboxes.get(worker) ?? new Outbox(this.bus, subjectOf('orders', worker), this.#id);
    this.#outboxes.set(worker, outbox);
    return outbox;
  }

  channel(runId: string): Channel {
    if (this.#detached.has(runId)) throw new Detached();
    const channel = this.#channels.get(runId) ?? new Channel(this, runId);
    this.#channels.set(runId, channel);
    return channel;
  }

  /** The workers that may have worktrees of the run. */
  holders(runId: string): string[] {
    const used = this.#channels.get(runId)?.workers;
    return this.roster.living().flatMap(({ id, runs }) => (runId in runs || used?.has(id) ? [id] : []));
  }

  heard(beat: Beat): Verdict {
    const { id } = beat;
    const wasDraining = this.roster.living().some((member) => member.id === id && member.state === 'draining');
    const verdict = this.roster.renew(beat);
    if (verdict.lease !== 'renewed') return verdict;
    for (const [runId, aloft] of Object.entries(beat.runs)) {
      const standing = this.owner.standing(runId);
      if (standing === 'over' || (standing === 'stopped' && aloft))
        this.to(id).send({ kind: 'dismiss', runId, over: standing === 'over' });
    }
    if (!beat.draining) return verdict;
    if (!wasDraining) this.owner.stir();
    const isBusy = [...this.#channels.values()].some((channel) => channel.awaits(id));
    if (isBusy || this.owner.needs(id) || Object.values(beat.runs).includes(true)) return verdict;
    this.roster.end(id, 'left');
    this.#outboxes.delete(id);
    return { lease: 'released' };
  }

  tick(): void {
    const lost = this.roster.tick();
    // First, so that the engine no longer wants the calls that are about to fail.
    this.owner.stir();
    for (const id of lost) {
      this.#outboxes.delete(id);
      for (const channel of this.#channels.values()) channel.drop(new Error('its worker was lost'), id);
    }
  }

  /** The run is ending here. With `detach` its agents go on; otherwise there is a minute to end them and save. */
  windDown(runId: string, detach: boolean): void {
    if (detach) {
      this.#detached.add(runId);
      this.#channels.get(runId)?.close(new Detached());
    } else if (!this.#deadlines.has(runId)) {
      const giveUp = () => this.channel(runId).close(new Error('its worker could not be reached for a minute'));
      this.#deadlines.set(runId, setTimeout(() => this.#detached.has(runId) || giveUp(), WIND_DOWN_MS).unref());
    }
  }

  /** Gives true if the run was detached. */
  release(runId: string, over: boolean): boolean {
    const channel = this.#channels.get(runId);
    const detached = this.#detached.delete(runId);
    clearTimeout(this.#deadlines.get(runId));
    this.#deadlines.delete(runId);
    if (over && !detached) for (const id of this.holders(runId)) this.to(id).send({ kind: 'dismiss', runId, over });
    this.#channels.delete(runId);
    channel?.close(new Error('the run is no longer driven'));
    if (over && !detached && channel) this.owner.notes.set(markOf(runId), () => undefined);
    return detached;
  }

  async close(): Promise<void> {
    for (const channel of this.#channels.values()) channel.close(new Detached());
    const sent = Promise.all(Array.from(this.#outboxes.values(), (outbox) => outbox.flush()));
    await Promise.race([sent, sleep(FAREWELL_MS, undefined, { ref: false })]);
    await this.bus.nats.close();
  }
}
