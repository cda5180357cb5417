import type { LiveAgent, Prompt } from '../agents/agent.ts';
import { startAgent } from '../agents/start.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Session, TurnEnd } from '../core/base/outcomes.ts';
import type { Processes } from '../processes/processes.ts';
import { expandPaths } from '../processes/sandbox/locations.ts';
import type { Sandbox } from '../processes/sandbox/sandbox.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { CrewEndpoint } from './crew-endpoint.ts';
import type { AgentLink, Host, Launch, Place } from './host.ts';
import { withLocalPaths } from './local-paths.ts';
import { Workspaces } from './workspaces.ts';

interface RunningAgent {
  starting: Promise<LiveAgent>;
  agent?: LiveAgent;
  abort(): void;
  revoke(): void;
}

const keyOf = ({ runId, name }: Place) => `${runId} ${name}`;

/** Runs agents and checks on this machine. */
export class LocalHost extends Workspaces implements Host {
  readonly #processes: Processes;
  readonly #running = new Map<string, RunningAgent>();
  #endpoint?: Promise<CrewEndpoint>;

  constructor(stateDir: string, env: Record<string, string>, processes: Processes, secrets: Secrets, sandbox: Sandbox) {
    super(stateDir, env, processes, secrets, sandbox);
    this.#processes = processes;
  }

  async launch(
    place: Place,
    { tools, setup, ...spec }: Launch,
    link: AgentLink,
    outerSignal: AbortSignal,
  ): Promise<Session> {
    this.#endpoint ??= import('./crew-endpoint.ts').then(({ CrewEndpoint }) => CrewEndpoint.open());
    const [endpoint] = await Promise.all([this.#endpoint, this.halt(place), this.restore(place, setup, outerSignal)]);
    this.commands.makeOwnFolders(place);
    const env = await this.commands.envOf(place);
    // A provider's own variables may move its state, as for a second account.
    const state = expandPaths(spec.provider.state ?? [], { ...env, ...spec.provider.env });
    const sandbox = await this.commands.sandboxOf(place, state);
    outerSignal.throwIfAborted();
    const { revoke, ...address } = endpoint.register({ tools, call: (tool, args) => link.call(tool, args) });
    const crew = { ...address, tools: tools.map(({ name }) => name) };
    const control = new AbortController();
    const signal = AbortSignal.any([outerSignal, control.signal]);
    const attachmentsDir = this.folders.attachmentsOf(place.runId).dir;
    const starting = startAgent(
      { ...spec, cwd: this.folders.cwdOf(place), attachmentsDir, env, sandbox, crew },
      link,
      this.#processes,
      signal,
    );
    const running: RunningAgent = { starting, revoke, abort: () => control.abort() };
    this.#running.set(keyOf(place), running);
    starting.catch(revoke);
    running.agent = await starting;
    return running.agent.session;
  }

  async prompt(place: Place, prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    const agent = this.#running.get(keyOf(place))?.agent;
    if (!agent) return { reason: 'lost', words: '', detail: 'Its process is gone.' };
    return agent.prompt(withLocalPaths(prompt, this.folders.attachmentsOf(place.runId)), sent);
  }

  async choose(place: Place, models: ModelRequest[]): Promise<Session | undefined> {
    return this.#running.get(keyOf(place))?.agent?.choose(models);
  }

  cancel(place: Place): void {
    this.#running.get(keyOf(place))?.agent?.cancel();
  }

  halt(place: Place): Promise<void> {
    return this.#halt(keyOf(place));
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#running.keys(), (key) => this.#halt(key)));
    await this.idle();
    await (await this.#endpoint)?.close();
  }

  async #halt(key: string): Promise<void> {
    const running = this.#running.get(key);
    if (!running) return;
    running.abort();
    await (await running.starting.catch(() => undefined))?.stop();
    running.revoke();
    if (this.#running.get(key) === running) this.#running.delete(key);
  }
}
