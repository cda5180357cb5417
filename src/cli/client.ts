import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { proxyExemptions } from '../agents/environment.ts';
import { statePaths } from '../config/paths.ts';
import { InputError } from '../core/base/errors.ts';
import { AdapterMissing } from '../protocol/adapter.ts';
import type { Address, ListenAddress, Owner } from '../server/owner.ts';
import type { RunRow } from '../store/journal.ts';
import { lockStateDir } from '../store/lock.ts';
import type { Report } from '../views/report.ts';
import { note } from './output.ts';

const CONNECT_TIMEOUT_MS = 30_000;
const MAX_TRIES = 5;

type Request = Owner['request'];

/** The request was understood, but can't be carried out as things stand. */
export class Refused extends InputError {}

/** Returns undefined unless the process in the address file is alive and answers. */
async function reachOwner(addressFile: string): Promise<{ request: Request; address: Address } | undefined> {
  try {
    const address: Address = JSON.parse(readFileSync(addressFile, 'utf8'));
    const { pid, url, token } = address;
    // This throws if the owner has died, in which case its port may belong to another program by now.
    process.kill(pid, 0);
    // With NODE_USE_ENV_PROXY, Node would send these calls, and the token, to the proxy.
    Object.assign(process.env, proxyExemptions(process.env, [new URL(url).hostname]));
    const headers = { authorization: `Bearer ${token}`, connection: 'close' };
    const { ok } = await fetch(`${url}/health`, {
      headers: { connection: 'close' },
      signal: AbortSignal.timeout(5000),
    });
    return ok ? { address, request: (path, init) => fetch(url + path, { ...init, headers }) } : undefined;
  } catch {
    return undefined;
  }
}

const isConnectionRefused = (error: unknown) =>
  error instanceof Error && (error.cause as NodeJS.ErrnoException | undefined)?.code === 'ECONNREFUSED';

/** Calls the API of the state folder's owner: over HTTP if another process is the owner, or else by becoming it. */
export class Client {
  readonly paths = statePaths(process.env);
  /** Set while this process is the owner. */
  owner?: Owner;
  /** Where the owner listens, once it has been reached. */
  address?: Address;
  readonly #listen?: ListenAddress;
  #connection?: Promise<Request>;
  #unlock?: () => void;

  /** `listen` is where this process takes requests, should it become the owner. */
  constructor(listen?: ListenAddress) {
    this.#listen = listen;
  }

  /** A body of bytes is sent as it is, and any other as JSON. Throws `Refused` for a 409, `InputError` for any other 4xx and `Error` for a 5xx. */
  async call<T>(path: string, body?: unknown, method = body === undefined ? 'GET' : 'POST'): Promise<T> {
    const sent = body instanceof Uint8Array ? new Uint8Array(body) : JSON.stringify(body);
    const response = await this.#send(`/api${path}`, { method, body: sent });
    if (response.status === 431)
      throw new InputError('That id or name is too long: a request holds 16 KB of them at most.');
    const result = await response.json();
    if (response.ok) return result;
    if (result.error.adapterOffer) throw new AdapterMissing(result.error.adapterOffer);
    if (response.status === 409) throw new Refused(result.error.message);
    throw response.status < 500 ? new InputError(result.error.message) : new Error(result.error.message);
  }

  /** Finds the owner, or becomes it. */
  async connect(): Promise<void> {
    this.#connection ??= this.#connect();
    await this.#connection;
  }

  report(runId: string): Promise<Report> {
    return this.call(`/runs/${encodeURIComponent(runId)}`);
  }

  async command(runId: string, name: string, args: object = {}): Promise<string> {
    return (await this.call<{ text: string }>(`/runs/${encodeURIComponent(runId)}/commands/${name}`, args)).text;
  }

  /**
   * Resolves a run's id, or the name of one of its branches, to the id. With no name it picks the latest run, looking
   * first among those of the current folder, and preferring those whose mode is in `modes`.
   */
  async resolveRunId(named: string | undefined, modes: RunRow['mode'][] = []): Promise<string> {
    if (named !== undefined) return named.replace(/^flightdeck\/([^/]+)\/.*/, '$1').toLowerCase() || '-';
    const runs = await this.nearbyRuns();
    const run = runs.find(({ mode }) => modes.includes(mode)) ?? runs[0];
    if (!run)
      throw new InputError(
        'There are no runs yet. Start one with `flightdeck run --task "…"`, or try `flightdeck demo`.',
      );
    return run.id;
  }

  /** The runs of the current folder, or all runs if it has none. The newest is first. */
  async nearbyRuns(): Promise<RunRow[]> {
    const all = await this.call<RunRow[]>('/runs');
    const cwd = `${process.cwd()}${sep}`;
    const isHere = ({ id, project }: RunRow) =>
      cwd.startsWith(join(project, sep)) || cwd.includes(join(sep, 'worktrees', id, sep));
    const here = all.filter(isHere);
    return here.length > 0 ? here : all;
  }

  /** If this process is the owner, waits for its runs to end and then unlocks the state folder. */
  async close(): Promise<void> {
    await this.owner?.close();
    for (const warning of this.owner?.notifier.warnings() ?? []) note(`Warning: ${warning}`);
    this.#unlock?.();
    this.owner = undefined;
    this.#unlock = undefined;
    this.#connection = undefined;
  }

  async #send(path: string, init: RequestInit): Promise<Response> {
    for (let tries = 1; ; tries++) {
      this.#connection ??= this.#connect();
      const connection = this.#connection;
      const request = await connection;
      try {
        return await request(path, init);
      } catch (error) {
        // The owner has exited, so connect again. A POST that may have reached it is not repeated.
        if (tries === MAX_TRIES || this.owner || (init.method === 'POST' && !isConnectionRefused(error))) throw error;
        if (this.#connection === connection) this.#connection = undefined;
      }
    }
  }

  async #connect(): Promise<Request> {
    const { paths } = this;
    const addressFile = join(paths.stateDir, 'owner.json');
    for (const end = Date.now() + CONNECT_TIMEOUT_MS; Date.now() < end; await sleep(20 + Math.random() * 60)) {
      this.#unlock = lockStateDir(paths.stateDir);
      if (this.#unlock) {
        const { becomeOwner } = await import('../server/owner.ts');
        this.owner = await becomeOwner({ paths, env: process.env, addressFile, listen: this.#listen });
        this.address = this.owner.address;
        return this.owner.request;
      }
      const other = await reachOwner(addressFile);
      this.address = other?.address;
      if (other) return other.request;
    }
    throw new InputError(
      `Another Flightdeck process holds ${paths.stateDir} and does not answer. Its id is in ${addressFile}: ` +
        'bring it to the foreground if it is suspended, or end it.',
    );
  }
}

export async function withClient<T>(use: (client: Client) => Promise<T>, listen?: ListenAddress): Promise<T> {
  const client = new Client(listen);
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}
