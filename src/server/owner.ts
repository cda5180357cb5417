import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import writeFileAtomic from 'write-file-atomic';
import { InputError, messageOf } from '../core/base/errors.ts';
import { Engine } from '../engine/engine.ts';
import { allowedHosts } from '../engine/settings.ts';
import { openLogFile } from '../log/log-file.ts';
import { Notifier } from '../notify/notifier.ts';
import { Secrets } from '../secrets/secrets.ts';
import { createApp } from './app.ts';
import { Guard } from './guard.ts';
import type { Sockets } from './sockets.ts';

export interface Address {
  pid: number;
  url: string;
  token: string;
}

export interface ListenAddress {
  port: number;
  host: string;
}

/** The one process that may change a state folder. */
export interface Owner {
  engine: Engine;
  notifier: Notifier;
  address?: Address;
  /** Calls the API without the network. */
  request(path: string, init: RequestInit): Promise<Response>;
  /** Waits until every run has ended, then closes the server, the notifier and the engine. */
  close(): Promise<void>;
}

interface Options {
  paths: { stateDir: string; database: string; log: string };
  env: NodeJS.ProcessEnv;
  /** Where other commands look for the owner. */
  addressFile: string;
  /**
   * Given only for an owner that starts agents. Others exit in a moment, so they take no requests from other processes
   * and send no notifications.
   */
  listen?: ListenAddress;
}

/** Reads the stored token, or creates it. It is kept across restarts so that an open page stays signed in. */
function storedToken(stateDir: string): string {
  const file = join(stateDir, 'token');
  const stored = existsSync(file) && readFileSync(file, 'utf8').trim();
  if (stored) return stored;
  const token = randomBytes(32).toString('base64url');
  writeFileSync(file, token, { mode: 0o600 });
  return token;
}

/** The name by which this machine reaches a server that listens on `host`. */
function hostInUrl(host: string): string {
  if (['0.0.0.0', '::'].includes(host)) return '127.0.0.1';
  return host.includes(':') ? `[${host}]` : host;
}

/** Returns the server's URL. */
async function listenOn(server: Server, { port, host }: ListenAddress): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const busy = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const advice = `Choose another with --port=${port + 1}, or end the program that has it.`;
    throw new InputError(
      busy ? `Port ${port} is in use. ${advice}` : `Could not listen on ${host}:${port}: ${messageOf(error)}`,
    );
  }
  return `http://${hostInUrl(host)}:${(server.address() as AddressInfo).port}`;
}

/** Opens the engine and, with `listen`, serves it over HTTP. The caller must hold the state folder's lock. */
export async function becomeOwner({ paths, env, addressFile, listen }: Options): Promise<Owner> {
  rmSync(addressFile, { force: true });
  const secrets = new Secrets().learn(env);
  openLogFile(paths.log, secrets);
  const engine = await Engine.open(paths, env, { secrets });
  const token = env.SERVER_SECRET || storedToken(paths.stateDir);
  const noAuth = env.AUTH?.toLowerCase() === 'none';
  const guard = new Guard(token, listen?.host ?? 'localhost', noAuth, listen ? allowedHosts(env) : []);
  const notifier = new Notifier(engine);
  const app = createApp(engine, notifier, guard);
  let sockets: Promise<Sockets> | undefined;

  const server = listen && createServer(getRequestListener(app.fetch));
  let address: Address | undefined;
  if (server) {
    server.on('upgrade', (request, stream, head) => {
      stream.on('error', () => {});
      sockets ??= import('./sockets.ts').then(({ Sockets }) => new Sockets(engine, guard));
      void sockets.then((all) => all.upgrade(request, stream, head));
    });
    address = { pid: process.pid, url: await listenOn(server, listen), token };
    writeFileAtomic.sync(addressFile, JSON.stringify(address), { mode: 0o600 });
    notifier.start();
  }

  return {
    engine,
    notifier,
    address,
    request: async (path, init) => app.request(path, { ...init, headers: { authorization: `Bearer ${token}` } }),
    async close() {
      await engine.idle();
      await engine.pullRequests.close();
      await engine.idle();
      rmSync(addressFile, { force: true });
      (await sockets)?.close();
      if (server) {
        const cutOff = setTimeout(() => server.closeAllConnections(), 2000);
        await once(server.close(), 'close');
        clearTimeout(cutOff);
      }
      // A request that was already in may have started another run.
      await engine.idle();
      await notifier.close();
      await engine.close();
    },
  };
}
