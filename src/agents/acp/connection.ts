import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientContext,
  client,
  PROTOCOL_VERSION,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk/unstable';
import type { Provider } from '../../protocol/provider.ts';
import { describeExit, describeProblem, type Launched } from '../launch.ts';
import { inSeconds } from '../watchdog.ts';
import {
  authStatusSchema,
  type Initialized,
  initializedSchema,
  type PermissionParams,
  permissionParamsSchema,
} from './messages.ts';
import { StdioTransport, type TransportListener } from './stdio-transport.ts';

const EXIT_MS = 2000;

export interface ConnectionListener extends Omit<TransportListener, 'onProtocolError'> {
  ask(ask: PermissionParams, signal: AbortSignal): Promise<RequestPermissionResponse>;
}

/** An agent's process and our connection to it, which end together. */
export class AgentConnection {
  readonly agent: ClientContext;
  /** Resolves to `cause` once the agent's processes have ended. */
  readonly ended: Promise<string>;
  /** Why the agent ended. It is set as soon as the agent begins to end. */
  cause?: string;
  /** Whether the agent has credentials, if it has reported that. */
  signedIn?: boolean;
  readonly #provider: Provider;
  readonly #launched: Launched;
  readonly #transport: StdioTransport;
  #settle: (cause: string) => void = () => {};

  constructor(provider: Provider, launched: Launched, listener: ConnectionListener) {
    this.#provider = provider;
    this.#launched = launched;
    this.ended = new Promise((resolve) => {
      this.#settle = resolve;
    });
    this.#transport = new StdioTransport(launched.child, {
      ...listener,
      onProtocolError: (what) => void this.end(what),
    });
    this.agent = client({ name: 'flightdeck' })
      .onRequest('session/request_permission', permissionParamsSchema, ({ params, signal }) =>
        listener.ask(params, signal),
      )
      .onNotification('_auth/status_update', authStatusSchema, ({ params: { authStatus } }) => {
        this.signedIn = authStatus && authStatus.kind !== 'none';
      })
      .connect(this.#transport).agent;
    void launched.ended.then((exit) => this.end(describeExit(exit)));
    // Output also closes just before an exit. We wait a little, since the exit code makes a better message.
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

  /** Ends the agent. `what` completes a sentence about it, as in "was stopped". Only the first call has an effect. */
  end(what: string): Promise<string> {
    if (this.cause !== undefined) return this.ended;
    const { child, stderr } = this.#launched;
    const junk = this.#transport.junk ? `; its last line was not ACP: ${this.#transport.junk}` : '';
    const cause = describeProblem(this.#provider, what + junk, stderr());
    this.cause = cause;
    this.#transport.close();
    child.stdin.end();
    const release = () => {
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
      this.#settle(cause);
    };
    child.stop().then(release, release);
    return this.ended;
  }
}
