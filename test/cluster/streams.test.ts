import { Objm } from '@nats-io/obj';
import getPort from 'get-port';
import { expect, onTestFinished } from 'vitest';
import { Bus } from '../../src/cluster/bus.ts';
import { Cluster, test } from '../helpers/cluster.ts';
import { planning } from '../helpers/crew.ts';
import { World } from '../helpers/world.ts';

const MEGABYTE = 1024 ** 2;

const configs = (cluster) =>
  cluster.inspect(async ({ streams }) => (await streams.list().next()).map(({ config }) => config));
const open = async (cluster, streams?) => (await Bus.open({ url: cluster.url, streams })).nats.close();
const thrice = (config) => [config, config, config];

test('the size is set on new streams, changed on old ones, and left alone by those who set none', async ({
  cluster,
}) => {
  await open(cluster, { maxMegabytes: 32 });
  expect(await configs(cluster)).toMatchObject(thrice({ max_bytes: 32 * MEGABYTE }));
  await open(cluster, { maxMegabytes: 64 });
  await cluster.worker('a');
  expect(await configs(cluster)).toMatchObject(thrice({ max_bytes: 64 * MEGABYTE }));
});

test('replicas that a single server cannot give are refused, for new streams and for old ones', async ({ cluster }) => {
  const { ended } = cluster.spawnWorker('a', { cluster: { streams: { replicas: 3 } } });
  expect(await ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/replicas.*cluster\.streams/) });
  await open(cluster);
  await expect(open(cluster, { replicas: 3 })).rejects.toThrow(/replicas.*cluster\.streams/);
  expect(await configs(cluster)).toMatchObject(thrice({ num_replicas: 1 }));
});

test('on three servers, the streams get three replicas and carry a run', async ({ world, crew, cluster }) => {
  const others = [await World.create(), await World.create()];
  const nodes = [cluster, ...others.map((other) => new Cluster(other))];
  onTestFinished(async () => {
    for (const node of nodes) await node.kill();
    for (const other of others) await other.close();
  });
  const routes = await Promise.all(nodes.map(async () => `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`));
  const all = routes.map((route) => `"nats://${route}"`);
  await cluster.kill();
  for (const [i, node] of nodes.entries())
    await node.start(`server_name: n${i}\ncluster { name: test, listen: "${routes[i]}", routes: [${all}] }`);
  // This fails until the servers have elected a leader.
  await expect.poll(() => open(cluster, { replicas: 3 })).toBeUndefined();
  expect(await configs(cluster)).toMatchObject(thrice({ num_replicas: 3 }));

  world.init();
  await cluster.worker('a', { url: nodes[1].url });
  crew.play = planning(['t1']);
  expect((await world.run()).report.agents.map(({ worker }) => worker)).toEqual(['a', 'a']);
});

test("an operator's own streams carry a run, and stay as they were made", async ({ world, crew, cluster }) => {
  await cluster.inspect(async ({ streams }, nats) => {
    await streams.add({ name: 'OUR_ORDERS', subjects: ['flightdeck.orders.*'], storage: 'memory' });
    await streams.add({ name: 'OUR_REPORTS', subjects: ['flightdeck.reports.>'], max_bytes: 50 * MEGABYTE });
    await new Objm(nats).create('flightdeck', { description: 'Ours' });
  });
  const made = await configs(cluster);
  world.init();
  await cluster.worker('a');
  crew.play = planning(['t1']);
  expect((await world.run()).report.agents.map(({ worker }) => worker)).toEqual(['a', 'a']);
  expect(await configs(cluster)).toEqual(made);
});

test.for([
  [{ subjects: ['flightdeck.>'] }, 'its only subject must be flightdeck.orders.*'],
  [{ subjects: ['flightdeck.orders.one'] }, 'its only subject must be flightdeck.orders.*'],
  [{ retention: 'interest' }, 'its retention must be "limits"'],
  [{ no_ack: true }, 'it must acknowledge messages'],
])('a stream with %j is refused', async ([config, reason], { cluster }) => {
  await cluster.inspect(({ streams }) => streams.add({ name: 'OURS', subjects: ['flightdeck.orders.*'], ...config }));
  await expect(open(cluster)).rejects.toThrow(`The NATS stream OURS can't hold Flightdeck's orders: ${reason}.`);
});
