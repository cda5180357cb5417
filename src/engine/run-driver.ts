import { detectCommands } from '../checks/detect.ts';
import { toolServersFor } from '../config/providers.ts';
import type { Config } from '../config/schema.ts';
import { messageOf } from '../core/base/errors.ts';
import type { Detected } from '../core/base/outcomes.ts';
import type { Outcome } from '../core/commands/decide.ts';
import type { Effect, EffectKind } from '../core/effects/effect.ts';
import { keyOf } from '../core/effects/effect.ts';
import { plan } from '../core/effects/plan.ts';
import { effectFailed, effectSucceeded, promptSent } from '../core/effects/results.ts';
import { isWaiting } from '../core/effects/waiting.ts';
import type { Event } from '../core/events/event.ts';
import { advance } from '../core/rules/advance.ts';
import { processesEnded } from '../core/rules/processes.ts';
import type { RuleContext } from '../core/rules/rule.ts';
import { wantingProcess } from '../core/rules/turns.ts';
import { agentsOf, maxAgents } from '../core/state/run.ts';
import type { Provider } from '../protocol/provider.ts';
import { AgentConnection } from './agent-connection.ts';
import { BackgroundLoader } from './background.ts';
import type { RunResources } from './effect-context.ts';
import { placeOf } from './effect-context.ts';
import { perform } from './perform.ts';
import type { RunRecorder } from './run-recorder.ts';
import { saveWork } from './save.ts';
import type { Services } from './services.ts';

/** How long a person counts as present after their terminal last asked for news. */
const ATTENDANCE_MS = 15_000;

/** Drives one run: state > effects > results, until it ends, is stopped or can only wait. */
export class RunDriver {
  readonly recorder: RunRecorder;
  /** Resolves once nothing of the run is left running and its work is saved. */
  readonly ended: Promise<void>;
  /** Replaced when a running run is resumed. */
  config: Config;
  /** Why it had to stop, where that could not be journalled. */
  failure?: string;

  readonly #services: Services;
  readonly #allDrivers: () => RunDriver[];
  readonly #resources: RunResources;
  readonly #started = new Map<string, AbortController>();
  readonly #running = new Set<Promise<void>>();
  #end = () => {};
  #closing = false;
  #timer?: NodeJS.Timeout;
  #attendedUntil = 0;
  #short = false;

  constructor(recorder: RunRecorder, config: Config, services: Services, allDrivers: () => RunDriver[]) {
    const { run } = recorder;
    let detected: { commit: string; found: Promise<Detected> } | undefined;
    this.recorder = recorder;
    this.config = config;
    this.#services = services;
    this.#allDrivers = allDrivers;
    const providers = new Map<string, { config: Config; provider: Provider }>();
    this.#resources = {
      run,
      services,
      provider: (id) => {
        const known = providers.get(id);
        const provider = known?.config === this.config ? known.provider : services.remote.provider(this.config, id);
        providers.set(id, { config: this.config, provider });
        return provider;
      },
      servers: ({ role, provider }) => toolServersFor(this.config, role, provider),
      backgrounds: new BackgroundLoader(services, run),
      connections: new Map(),
      connect: (agent) => {
        const connection = new AgentConnection(this, services, agent, this.#resources.provider(agent.provider));
        this.#resources.connections.get(agent.id)?.flush();
        this.#resources.connections.set(agent.id, connection);
        return connection;
      },
      detect(commit) {
        if (detected?.commit !== commit) detected = { commit, found: detectCommands(run.project, commit) };
        return detected.found;
      },
    };
    recorder.files.rebuild(true);
    this.ended = new Promise<void>((resolve) => {
      this.#end = resolve;
    }).then(() => this.#windDown());
    services.remote.adopt(run, this.#resources.connect);
  }

  get closing(): boolean {
    return this.#closing;
  }

  get attended(): boolean {
    return this.#services.watchers.present || Date.now() < this.#attendedUntil;
  }

  /** When each agent last streamed anything. */
  get heardAt(): Map<string, number> {
    return new Map(Array.from(this.#resources.connections, ([agentId, connection]) => [agentId, connection.heardAt]));
  }

  attend(): void {
    this.#attendedUntil = Date.now() + ATTENDANCE_MS;
  }

  command(by: string, name: string, args: unknown): Outcome {
    const outcome = this.recorder.decide(by, name, args);
    this.take(() => outcome.events);
    return this.failure ? { ok: false, code: 'refused', text: this.failure, events: [] } : outcome;
  }

  /** Records what `facts` gives and acts on it. Every change to a driven run comes through here. */
  take(facts: () => Event[] = () => []): void {
    if (this.failure) return;
    try {
      const before = this.#processes();
      this.recorder.record(facts());
      if (this.#closing) return;
      const wasShort = this.#short;
      this.#settle();
      if (this.#processes() < before || (this.#short && !wasShort)) this.#stirOthers();
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): void {
    const { id } = this.recorder.run;
    this.failure ??=
      `Run ${id} had to stop, because its progress could not be recorded: ${messageOf(error)}. ` +
      `Check the disk that holds ${this.#services.stateDir}, then: flightdeck resume ${id}`;
    this.close();
  }

  #processes(): number {
    return agentsOf(this.recorder.run).filter((agent) => agent.process !== 'down').length;
  }

  #stirOthers(): void {
    for (const other of this.#allDrivers()) if (other !== this) queueMicrotask(() => other.take());
  }

  #settle(): void {
    const { run } = this.recorder;
    const now = Date.now();
    let wakeAt = Number.POSITIVE_INFINITY;
    const reached = (time: number) => {
      if (time > now) wakeAt = Math.min(wakeAt, time);
      return time <= now;
    };
    const allDrivers = this.#allDrivers();
    const context = (): RuleContext => ({
      reached,
      room: Math.min(
        allDrivers.reduce(
          (room, driver) => room - driver.#processes(),
          Math.max(this.config.server.maxConcurrentAgents, maxAgents(run)),
        ),
        maxAgents(run) - this.#processes(),
      ),
      othersWaiting: allDrivers.some((driver) => driver !== this && driver.#short),
      machines: this.#services.remote.machines(this),
    });

    for (let events = advance(run, context()); events.length > 0; events = advance(run, context())) {
      this.recorder.record(events);
    }
    this.#short = context().room <= 0 && wantingProcess(run, context()).length > 0;

    if (run.mode !== 'active' || (isWaiting(run) && reached(this.#attendedUntil) && !this.attended)) {
      this.close();
      return;
    }
    this.#reconcile();
    clearTimeout(this.#timer);
    if (Number.isFinite(wakeAt)) this.#timer = setTimeout(() => this.take(), Math.min(wakeAt - now, 2 ** 30));
  }

  #reconcile(): void {
    const wanted = new Map(plan(this.recorder.run).map((effect) => [keyOf(effect), effect]));
    for (const [key, control] of this.#started) {
      if (wanted.has(key)) continue;
      this.#started.delete(key);
      control.abort();
    }
    for (const [key, effect] of wanted) if (!this.#started.has(key)) this.#start(key, effect);
  }

  #start<Name extends EffectKind>(key: string, effect: Effect<Name>): void {
    const { run } = this.recorder;
    const control = new AbortController();
    const { signal } = control;
    this.#started.set(key, control);
    const finish = (outcome: () => Event[]) => {
      if (signal.aborted) return;
      this.take(() => {
        const events = outcome();
        // A finished effect is not aborted: what it started, such as an agent, goes on.
        if (events.length > 0) this.#started.delete(key);
        return events;
      });
    };
    const onPromptSent = (prompt: Effect<'prompt'>) =>
      queueMicrotask(() => {
        if (!signal.aborted) this.take(() => promptSent(run, prompt));
      });
    const running = perform<Name>({ ...this.#resources, signal, onPromptSent }, effect)
      .then(
        (result) => finish(() => effectSucceeded<Name>(run, effect, result, Date.now())),
        (error) => finish(() => effectFailed<Name>(run, effect, messageOf(error), Date.now())),
      )
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  /** Ends every process and saves all work. A run that is still active goes on when it is next flown. */
  close(): void {
    this.#services.remote.closing(this);
    this.#closing = true;
    this.#short = false;
    clearTimeout(this.#timer);
    for (const control of this.#started.values()) control.abort();
    this.#end();
  }

  async #windDown(): Promise<void> {
    const { run } = this.recorder;
    const { host, remote, transcripts, search } = this.#services;
    await Promise.allSettled([...agentsOf(run).map((agent) => host.halt(placeOf(run, agent.id))), ...this.#running]);
    for (const connection of this.#resources.connections.values()) connection.flush();
    const warnings = await saveWork(run, host);
    const locally = remote.release(run);
    transcripts.flush();
    this.take(() => {
      search.catchUp();
      return [...processesEnded(run, locally), ...warnings];
    });
    this.recorder.files.settle(false);
    this.#stirOthers();
  }
}
