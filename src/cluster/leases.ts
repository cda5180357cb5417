import { setTimeout as sleep } from 'node:timers/promises';
import type { Msg } from '@nats-io/transport-node';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Bus } from './bus.ts';
import {
  DISCOVERY_SUBJECT,
  HEARTBEAT_MS,
  HEARTBEAT_SUBJECT,
  type Heartbeat,
  heartbeatSchema,
  type LeaseReply,
  SERVER_SUBJECT,
  VERSION,
} from './protocol.ts';

/** How long a starting server waits for an answer from another server, or from a worker that NATS still lists. */
const DISCOVERY_MS = 10_000;
const POLL_MS = 20;

export interface LeaseKeeper {
  onHeartbeat(heartbeat: Heartbeat): LeaseReply;
  tick(): void;
}

function replyToHeartbeat(message: Msg, keeper: LeaseKeeper, unheard: Set<unknown>): LeaseReply | undefined {
  try {
    const { version, ...heartbeat } = message.json<{ version?: string; id?: string }>();
    unheard.delete(heartbeat.id);
    if (version === VERSION) return keeper.onHeartbeat(heartbeatSchema.parse(heartbeat));
    const why = `The server is Flightdeck ${VERSION} and this worker is ${version}. Install the same version on both.`;
    return { lease: 'refused', why };
  } catch (error) {
    process.stderr.write(`A worker's heartbeat was dropped: ${messageOf(error)}\n`);
    return undefined;
  }
}

/** The ids of the workers that are waiting for orders. */
async function listeningWorkers({ manager, streamNames }: Bus): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { name, num_waiting } of manager.consumers.list(streamNames.orders)) {
    if (num_waiting > 0) ids.add(name);
  }
  return ids;
}

/**
 * Makes this process the cluster's only server, and starts answering heartbeats. Resolves once the connected workers
 * have sent one, or the wait for them is over.
 */
export async function keepLeases(bus: Bus, keeper: LeaseKeeper): Promise<void> {
  const { nats } = bus;
  // With nobody subscribed, NATS fails the request at once.
  const otherServer = await nats.request(SERVER_SUBJECT, '', { timeout: DISCOVERY_MS }).catch(() => undefined);
  if (otherServer)
    throw new InputError('Another Flightdeck server uses this NATS account. Stop it, or use another account.');
  nats.subscribe(SERVER_SUBJECT, { callback: (error, message) => void (error ?? message.respond()) });
  const unheard = await bus.retry(() => listeningWorkers(bus));
  nats.subscribe(HEARTBEAT_SUBJECT, {
    callback(error, message) {
      const reply = error ? undefined : replyToHeartbeat(message, keeper, unheard);
      if (reply) message.respond(JSON.stringify(reply));
    },
  });
  nats.publish(DISCOVERY_SUBJECT);
  for (let waited = 0; unheard.size > 0 && waited < DISCOVERY_MS; waited += POLL_MS) await sleep(POLL_MS);
  void tickLeases();

  /**
   * Time counts against a lease only while this process is awake and NATS answers it, so an outage on the server's side
   * costs no worker its lease.
   */
  async function tickLeases(): Promise<void> {
    while (!nats.isClosed()) {
      await sleep(HEARTBEAT_MS, undefined, { ref: false });
      try {
        await nats.rtt();
      } catch {
        continue;
      }
      try {
        keeper.tick();
      } catch (error) {
        process.stderr.write(`Could not keep the workers' leases: ${messageOf(error)}\n`);
      }
    }
  }
}
