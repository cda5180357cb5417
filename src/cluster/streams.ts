import { type JetStreamManager, RetentionPolicy, type StreamConfig } from '@nats-io/jetstream';
import { type ObjectStore, Objm } from '@nats-io/obj';
import { type NatsConnection, nanos } from '@nats-io/transport-node';
import type { ClusterConfig } from '../config/schema.ts';
import { InputError, messageOf } from '../core/base/errors.ts';

/** How long NATS keeps messages, bundles and unused consumers, in nanoseconds. */
export const RETENTION = nanos(3 * 24 * 60 * 60_000);

const BUCKET = 'flightdeck';

export type Stream = 'orders' | 'reports';
export const subjectOf = (stream: Stream, key: string) => `flightdeck.${stream}.${key}`;

export interface Storage {
  streamNames: Record<Stream, string>;
  objects: ObjectStore;
}

type Limits = Partial<Pick<StreamConfig, 'num_replicas' | 'max_bytes'>>;

function limitsOf({ replicas, maxMegabytes }: ClusterConfig['streams'] = {}): Limits {
  return { ...(replicas && { num_replicas: replicas }), ...(maxMegabytes && { max_bytes: maxMegabytes * 1024 ** 2 }) };
}

/** Why the cluster would lose or misread messages in a stream that an operator has made. */
function faultOf({ subjects, retention, no_ack }: StreamConfig, stream: Stream): string | undefined {
  if (![subjectOf(stream, '*'), subjectOf(stream, '>')].includes(subjects.join()))
    return `its only subject must be ${subjectOf(stream, '*')}`;
  if (retention !== RetentionPolicy.Limits) return 'its retention must be "limits"';
  return no_ack ? 'it must acknowledge messages' : undefined;
}

/** Changes nothing that is already as wanted, so an account that may not change streams can still use them. */
async function applyLimits({ streams }: JetStreamManager, config: StreamConfig, limits: Limits): Promise<void> {
  const { num_replicas, max_bytes } = { ...config, ...limits };
  if (num_replicas !== config.num_replicas || max_bytes !== config.max_bytes) await streams.update(config.name, limits);
}

/** Returns the name of the stream that takes the subjects, whoever made it. Makes one if there is none. */
async function openStream(manager: JetStreamManager, stream: Stream, limits: Limits): Promise<string> {
  const subject = subjectOf(stream, '*');
  const [existing] = await manager.streams.list(subject).next();
  const { config } =
    existing ??
    (await manager.streams.add({ name: `flightdeck-${stream}`, subjects: [subject], max_age: RETENTION, ...limits }));
  const fault = faultOf(config, stream);
  if (fault) throw new InputError(`The NATS stream ${config.name} can't hold Flightdeck's ${stream}: ${fault}.`);
  await applyLimits(manager, config, limits);
  return config.name;
}

async function openObjects(nats: NatsConnection, manager: JetStreamManager, limits: Limits): Promise<ObjectStore> {
  const { num_replicas: replicas, ...size } = limits;
  // This opens a store that exists, and leaves its settings alone.
  const objects = await new Objm(nats).create(BUCKET, { ttl: RETENTION, replicas, ...size });
  await applyLimits(manager, (await objects.status()).streamInfo.config, limits);
  return objects;
}

/** Finds or makes the two streams and the object store, and gives them the replicas and the size that are set. */
export async function openStorage(
  nats: NatsConnection,
  manager: JetStreamManager,
  settings: ClusterConfig['streams'],
): Promise<Storage> {
  // A single server accepts a change to more replicas, and then keeps only one.
  if ((settings?.replicas ?? 1) > 1 && !nats.info?.cluster)
    throw new InputError('This NATS server is in no cluster, so it has no room for replicas. Check cluster.streams.');
  const limits = limitsOf(settings);
  try {
    const orders = await openStream(manager, 'orders', limits);
    const reports = await openStream(manager, 'reports', limits);
    return { streamNames: { orders, reports }, objects: await openObjects(nats, manager, limits) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `NATS did not set up the streams: ${messageOf(error)}. Check cluster.streams, and what the account may do and store.`,
    );
  }
}
