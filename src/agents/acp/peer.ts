import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientContext,
  client,
  PROTOCOL_VERSION,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk/unstable';
import type { Provider } from '../../protocol/provider.ts';
import { accountOf, endingOf, type Launched } from '../launch.ts';
import { inSeconds } from '../watchdog.ts';
import { type Ask, askSchema, authStatusSchema, type Initialized, initializedSchema } from './messages.ts';
import { Wire, type WireListener } from './wire.ts';

const EXIT_MS = 2000;

export interface PeerListener extends Omit<WireListener, 'broke'> {
  ask(ask: Ask, signal: AbortSignal): Promise<RequestPermissionResponse>;
}

/** An agent's process and our connection to it, which end together. */
export class Peer {
  readonly agent: ClientContext;
  /** Settles when the processes have ended, with the cause. */
  readonly gone: Promise<string>;
  /** Why it is ending, from the moment that it is. */
  cause?: string;
  /** Whether it has credentials, if it has said. */
  signedIn?: boolean;
  readonly #provider: Provider;
  readonly #launched: Launched;
  readonly #wire: Wire;
  #settle: (cause: string) => void = () => {};

  constructor(provider: Provider, launched: Launched, listener: PeerListener) {
    this.#provider = provider;
    this.#launched = launched;
    this.gone = new Promise((resolve) => {
      this.#settle = resolve;
    });
    this.#wire = new Wire(launched.child, { ...listener, broke: (what) => void this.end(what) });
    this.agent = client({ name: 'flightdeck' })
      .onRequest('session/request_permission', askSchema, ({ params, signal }) => listener.ask(params, signal))
      .onNotification('_auth/status_update', authStatusSchema, ({ params: { authStatus } }) => {
        this.signedIn = authStatus && authStatus.kind !== 'none';
      })
      .connect(this.#wire).agent;
    void launched.ended.then((exit) => this.end(endingOf(exit)));
    // Output closes just before an exit too, and the exit says more.
    launched.child.stdout.on('close', () => {
      void sleep(EXIT_MS, undefined, { ref: false }).then(() => this.end('closed its output'));
    });
  }

  /** Offers no `fs` and no `terminal`: agents work with their own tools. */
  async initialize(): Promise<Initialized> {
    const answer = await this.agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: { session: { compaction: {} } },
    });
    const initialized = initializedSchema.safeParse(answer).data;
    if (initialized?.protocolVersion === PROTOCOL_VERSION) return initialized;
    throw new Error(await this.end(`does not speak version ${PROTOCOL_VERSION} of ACP`));
  }

  /** Ends the agent if `work` takes too long, which makes its requests reject. */
  async within<T>(ms: number, doing: string, work: () => Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.end(`did not ${doing} within ${inSeconds(ms)}`), ms);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
    }
  }

  /** `what` completes a sentence about the agent. The first cause given stands. */
  end(what: string): Promise<string> {
    if (this.cause !== undefined) return this.gone;
    const { child, stderr } = this.#launched;
    const junk = this.#wire.junk ? `; its last line was not ACP: ${this.#wire.junk}` : '';
    const cause = accountOf(this.#provider, what + junk, stderr());
    this.cause = cause;
    this.#wire.close();
    child.stdin.end();
    const release = () => {
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
      this.#settle(cause);
    };
    child.stop().then(release, release);
    return this.gone;
  }
}
