import { setTimeout as sleep } from 'node:timers/promises';
import type { Msg } from '@nats-io/transport-node';
import { InputError, messageOf } from '../core/base/errors.ts';
import { type Bus, streamName } from './bus.ts';
import { BEAT, BEAT_MS, type Beat, beatSchema, ROLL_CALL, SERVER, VERSION, type Verdict } from './protocol.ts';

/** How long a starting server waits for another server, or a worker, that NATS knows of but that does not answer. */
const ROLL_CALL_MS = 10_000;
const POLL_MS = 20;

export interface Registrar {
  heard(beat: Beat): Verdict;
  tick(): void;
}

function judge(message: Msg, registrar: Registrar, absent: Set<unknown>): Verdict | undefined {
  try {
    const { version, ...beat } = message.json<{ version?: string; id?: string }>();
    absent.delete(beat.id);
    if (version === VERSION) return registrar.heard(beatSchema.parse(beat));
    const why = `The server is Flightdeck ${VERSION} and this worker is ${version}. Install the same version on both.`;
    return { lease: 'refused', why };
  } catch (error) {
    process.stderr.write(`A worker's heartbeat was dropped: ${messageOf(error)}\n`);
    return undefined;
  }
}

/** The ids of the workers that are waiting for orders. */
async function listening({ manager }: Bus): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { name, num_waiting } of manager.consumers.list(streamName('orders'))) {
    if (num_waiting > 0) ids.add(name);
  }
  return ids;
}

/** Becomes the cluster's one server, and resolves when the workers that are there have answered. */
export async function keepLeases(bus: Bus, registrar: Registrar): Promise<void> {
  const { nats } = bus;
  // With nobody subscribed, NATS fails the request at once.
  const rival = await nats.request(SERVER, '', { timeout: ROLL_CALL_MS }).catch(() => undefined);
  if (rival) throw new InputError('Another Flightdeck server uses this NATS account. Stop it, or use another account.');
  nats.subscribe(SERVER, { callback: (error, message) => void (error ?? message.respond()) });
  const absent = await bus.persist(() => listening(bus));
  nats.subscribe(BEAT, {
    callback(error, message) {
      const verdict = error ? undefined : judge(message, registrar, absent);
      if (verdict) message.respond(JSON.stringify(verdict));
    },
  });
  nats.publish(ROLL_CALL);
  for (let waited = 0; absent.size > 0 && waited < ROLL_CALL_MS; waited += POLL_MS) await sleep(POLL_MS);
  void count();

  /** Time counts against a lease only while this process is awake and NATS answers it. */
  async function count(): Promise<void> {
    while (!nats.isClosed()) {
      await sleep(BEAT_MS, undefined, { ref: false });
      try {
        await nats.rtt();
      } catch {
        continue;
      }
      try {
        registrar.tick();
      } catch (error) {
        process.stderr.write(`Could not keep the workers' leases: ${messageOf(error)}\n`);
      }
    }
  }
}
