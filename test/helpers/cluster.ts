import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import which from 'which';
import { put, until } from './crew.ts';
import { test as base } from './world.ts';

/** A real nats-server on loopback, and workers that each have a state folder, a home and a config file of their own. */
export class Cluster {
  port = -1;
  workers = new Set();
  #world;
  #server;
  #config = '';

  constructor(world) {
    this.#world = world;
  }

  get url() {
    return `nats://127.0.0.1:${this.port}`;
  }

  /** Called again, it starts on the same port and store. */
  async start(config = this.#config) {
    const { dir } = this.#world;
    const command = which.sync('nats-server', { path: `${process.env.PATH}${delimiter}/usr/sbin` });
    const args = ['-a', '127.0.0.1', '-p', String(this.port), '-js', '-sd', join(dir, 'nats')];
    let log = '';
    this.#config = config;
    this.#server = spawn(command, [...args, '-c', put(dir, 'nats.conf', `server_name: test\n${config}`)], { env: {} });
    this.#server.stderr.on('data', (text) => {
      log += text;
    });
    await until(() => {
      if (this.#server.exitCode !== null) throw new Error(log);
      return log.includes('Server is ready');
    });
    this.port = Number(/client connections on 127\.0\.0\.1:(\d+)/.exec(log)[1]);
  }

  async kill() {
    if (this.#server?.kill('SIGKILL')) await once(this.#server, 'close');
  }

  /** Sets up the server, which by default runs no agent itself. */
  configure({ cluster = {}, ...settings } = {}) {
    this.#world.configure({ ...settings, cluster: { url: this.url, localSlots: 0, ...cluster } });
  }

  /** Its agents have its name as their `turn.provider`. */
  spawnWorker(name, { slots = 4, url = this.url, provider = 'scripted', env = {}, cluster = {} } = {}) {
    const world = this.#world;
    const dir = join(world.dir, name);
    const usual = world.env;
    const config = { providers: { [provider]: { ...world.crew.provider(name), env } }, cluster };
    const own = { FLIGHTDECK_STATE_DIR: dir, FLIGHTDECK_CONFIG: put(dir, 'config.yaml', JSON.stringify(config)) };
    world.env = { ...usual, ...own, HOME: dir };
    const worker = world.start('worker', '--nats', url, '--slots', String(slots), '--name', name);
    world.env = usual;
    this.workers.add(worker);
    return Object.assign(worker, { dir });
  }

  worker = (name, options = {}) => this.ready(this.spawnWorker(name, options));

  async ready(worker) {
    this.workers.add(worker);
    await until(() => {
      if (worker.exitCode !== null) throw new Error(worker.output.stderr);
      return /taken this worker on|does not answer/.test(worker.output.stderr);
    });
    return worker;
  }

  async inspect(look) {
    const nats = await connect({ servers: this.url });
    return look(await jetstreamManager(nats), nats).finally(() => nats.close());
  }

  /** How many of a run's batches of reports the server has not acknowledged. */
  unacknowledged = (runId) =>
    this.inspect(async ({ consumers }) => {
      const info = await consumers.info('flightdeck-reports', runId);
      return info.num_pending + info.num_ack_pending;
    });
}

/** Holds scripted agents until the test lets them go. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const fixtures = {
  cluster: async ({ world }, use) => {
    const cluster = new Cluster(world);
    await cluster.start();
    cluster.configure();
    await use(cluster);
    // With the world's SIGTERM that makes two signals, so no worker waits for a turn. NATS stays for their goodbyes.
    for (const worker of cluster.workers) worker.kill('SIGINT');
    await world.stop();
    await cluster.kill();
  },
};

export const test = base.extend(fixtures);
