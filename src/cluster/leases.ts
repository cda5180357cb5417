import { setTimeout as sleep } from 'node:timers/promises';
import type { Msg } from '@nats-io/transport-node';
import { InputError, messageOf } from '../core/errors.ts';
import type { Bus } from './bus.ts';
import { BEAT, BEAT_MS, type Beat, beatSchema, ROLL_CALL, VERSION, type Verdict } from './protocol.ts';

const ROLL_CALL_MS = 400;

export interface Registrar {
  heard(beat: Beat): Verdict;
  tick(): void;
}

function judge(message: Msg, registrar: Registrar): Verdict | undefined {
  try {
    const { version, ...beat } = message.json<{ version?: string }>();
    if (version === VERSION) return registrar.heard(beatSchema.parse(beat));
    const why = `The server is Flightdeck ${VERSION} and this worker is ${version}. Install the same version on both.`;
    return { lease: 'refused', why };
  } catch (error) {
    process.stderr.write(`A worker's heartbeat was dropped: ${messageOf(error)}\n`);
    return undefined;
  }
}

/** Becomes the cluster's one server, and resolves when the workers that are there have had time to answer. */
export async function keepLeases({ nats }: Bus, registrar: Registrar): Promise<void> {
  const rival = await nats.request(ROLL_CALL, 'server?', { timeout: ROLL_CALL_MS / 2 }).catch(() => undefined);
  if (rival) throw new InputError('Another Flightdeck server uses this NATS account. Stop it, or use another account.');
  nats.subscribe(ROLL_CALL, { callback: (error, message) => void (error ?? message.respond()) });
  nats.subscribe(BEAT, {
    callback(error, message) {
      const verdict = error ? undefined : judge(message, registrar);
      if (verdict) message.respond(JSON.stringify(verdict));
    },
  });
  nats.publish(ROLL_CALL);
  void count();
  await sleep(ROLL_CALL_MS);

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
