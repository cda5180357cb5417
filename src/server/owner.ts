import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Engine } from '../engine/engine.ts';
import { createApp } from './app.ts';

export interface Address {
  pid: number;
  url: string;
  token: string;
}

export interface Owner {
  engine: Engine;
  /** Calls the API without the network. */
  request(path: string, init: RequestInit): Promise<Response>;
  /** Waits until every run has ended, then lets go of everything. */
  close(): Promise<void>;
}

interface Options {
  paths: { stateDir: string; database: string };
  env: NodeJS.ProcessEnv;
  /** Where other commands look for the owner. */
  addressFile: string;
  /** Only an owner that starts agents takes requests from other processes; the others are gone in a moment. */
  listens: boolean;
}

/** To be called only while holding the state folder's lock. */
export async function becomeOwner({ paths, env, addressFile, listens }: Options): Promise<Owner> {
  rmSync(addressFile, { force: true });
  const engine = await Engine.open(paths, env);
  const token = env.SERVER_SECRET || randomBytes(32).toString('base64url');
  const app = createApp(engine, token);

  let server: Server | undefined;
  if (listens) {
    server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const address: Address = {
      pid: process.pid,
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      token,
    };
    writeFileSync(`${addressFile}.new`, JSON.stringify(address), { mode: 0o600 });
    renameSync(`${addressFile}.new`, addressFile);
  }

  return {
    engine,
    request: async (path, init) => app.request(path, { ...init, headers: { authorization: `Bearer ${token}` } }),
    async close() {
      await engine.idle();
      rmSync(addressFile, { force: true });
      if (server) {
        const cutOff = setTimeout(() => server.closeAllConnections(), 2000);
        await once(server.close(), 'close');
        clearTimeout(cutOff);
      }
      // A request that was already in may have started another run.
      await engine.idle();
      await engine.close();
    },
  };
}
