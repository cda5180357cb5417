import { EventEmitter, once } from 'node:events';
import AsyncLock from 'async-lock';
import { z } from 'zod';
import { InputError } from '../../core/base/errors.ts';
import type { Event } from '../../core/events/event.ts';
import { isReopened, unfollow } from '../../core/rules/pull-request.ts';
import type { Run } from '../../core/state/run.ts';
import { log } from '../../log/log.ts';
import { assertHasBranch } from '../has-branch.ts';
import type { RunRegistry } from '../run-registry.ts';
import { resume } from '../start/resume.ts';
import type { PullRequestOptions } from './options.ts';
import type { Updater } from './updater.ts';

/** The name under which the ids of runs with an unsettled pull request are stored, so start-up need read no others. */
const UNSETTLED = 'pullRequests';

interface Loop {
  runId: string;
  /** Without this, the loop only opens a pull request that is due. */
  follows: boolean;
  control: AbortController;
  /** True if something has happened since the loop last looked, so that it should not wait. */
  isStale: boolean;
  ended?: Promise<void>;
}

/** Waits for an event of the emitter, for `ms` at most, or until the signal aborts. */
async function waitFor(emitter: EventEmitter, name: string, ms: number, signal: AbortSignal): Promise<void> {
  const control = new AbortController();
  const end = () => control.abort();
  const timer = setTimeout(end, signal.aborted ? 0 : ms);
  signal.addEventListener('abort', end);
  await once(emitter, name, { signal: control.signal }).catch(() => {});
  clearTimeout(timer);
  signal.removeEventListener('abort', end);
}

/** Opens and follows the pull requests of this process's runs. Each gets a loop that calls its `Updater` when the journal changes or a poll is due. */
export class PullRequests {
  readonly #runs: RunRegistry;
  readonly #loops = new Set<Loop>();
  readonly #configFiles = new Map<string, string | undefined>();
  readonly #lock = new AsyncLock({ maxPending: Number.POSITIVE_INFINITY });
  /** Emits `wake RUN` for a loop that should look again, and `events RUN` when a journal grows. */
  readonly #signals = new EventEmitter().setMaxListeners(0);
  #serving = false;
  #closed = false;

  constructor(runs: RunRegistry) {
    this.#runs = runs;
    const { watchers, shutdown } = runs.services;
    watchers.on('events', (runId) => this.#signals.emit(`events ${runId}`));
    watchers.on('driven', (runId) => {
      if (!runs.drivers.has(runId) && this.#unsettled.includes(runId)) this.#update(runId);
    });
    shutdown.signal.addEventListener('abort', () => void this.close());
  }

  /** Takes up what earlier owners left, and from now on follows for every run that asks for it. */
  serve(): void {
    this.#serving = true;
    for (const runId of this.#unsettled) this.#update(runId);
  }

  /** Notes a run that was started with the wish for a pull request. */
  expect(runId: string, configFile?: string): void {
    this.#configFiles.set(runId, configFile);
    this.#setUnsettled(runId, true);
  }

  async destination(runId: string) {
    assertHasBranch(this.#run(runId));
    return (await this.#updater(runId)).destination(this.#runs.services.shutdown.signal, this.#configFiles.get(runId));
  }

  /** Pushes the run's branch now, and opens or updates its pull request. */
  async publish(runId: string, options: PullRequestOptions, configFile?: string): Promise<void> {
    assertHasBranch(this.#run(runId));
    const { signal } = this.#runs.services.shutdown;
    const publishing = this.#lock.acquire(runId, async () => {
      this.expect(runId, configFile ?? this.#configFiles.get(runId));
      await (await this.#updater(runId)).publishNow(options, signal, this.#configFiles.get(runId));
    });
    await this.#runs.track(publishing).finally(() => this.#update(runId));
  }

  /** Takes back the wish for a pull request that has not been opened yet. */
  withdraw(runId: string): Promise<void> {
    return this.#lock.acquire(runId, () => {
      const run = this.#run(runId);
      if (run.pullRequest?.pull)
        throw new InputError(`The pull request has been opened already: ${run.pullRequest.pull.url}`);
      if (run.pullRequest) this.#runs.record(runId, [...unfollow(run), { type: 'pr.withdrawn' }]);
      this.#update(runId);
    });
  }

  /** Turns following on or off. Work that the crew has in hand goes on, but is not pushed. */
  setFollowing(runId: string, on: boolean): void {
    const run = this.#run(runId);
    const { pull, isRequested, following } = run.pullRequest ?? {};
    if (!on) {
      this.#runs.record(runId, unfollow(run));
      if (!isRequested) this.#loopOf(runId, true)?.control.abort();
      return;
    }
    if (!isRequested && !pull) throw new InputError(`Run ${runId} has no pull request to follow.`);
    this.#setUnsettled(runId, true);
    const events: Event[] = following ? [] : [{ type: 'pr.followed' }];
    this.#runs.record(runId, events);
    this.#update(runId);
  }

  /**
   * For a terminal that waits on the pull request: makes sure that this process looks after it, and resolves when the run has
   * events after number `after`, or in `ms`.
   */
  async waitForNews(runId: string, after: number, follows: boolean, ms: number): Promise<void> {
    const { journal, shutdown } = this.#runs.services;
    if (this.#run(runId).pullRequest && !this.#loopOf(runId, follows)) this.#update(runId, follows);
    if (journal.length(runId) > after) return;
    await waitFor(
      this.#signals,
      `events ${runId}`,
      ms,
      shutdown.signal.aborted ? new AbortController().signal : shutdown.signal,
    );
  }

  /** Stops polling. The journals still say what is followed, so the next owner goes on. */
  async close(): Promise<void> {
    this.#closed = true;
    const loops = [...this.#loops];
    for (const { control } of loops) control.abort();
    await Promise.all(loops.map(({ ended }) => ended));
  }

  #run(runId: string): Run {
    return this.#runs.recorder(runId).run;
  }

  get #unsettled(): string[] {
    return z.array(z.string()).catch([]).parse(this.#runs.services.preferences.get(UNSETTLED));
  }

  #setUnsettled(runId: string, unsettled: boolean): void {
    const others = this.#unsettled.filter((id) => id !== runId);
    this.#runs.services.preferences.set(UNSETTLED, unsettled ? [...others, runId] : others);
  }

  async #updater(runId: string): Promise<Updater> {
    const { Updater } = await import('./updater.ts');
    return new Updater(this.#runs, runId);
  }

  /** A loop that follows also does the work of one that does not. */
  #loopOf(runId: string, follows: boolean): Loop | undefined {
    return [...this.#loops].find(
      (loop) => loop.runId === runId && (loop.follows || !follows) && !loop.control.signal.aborted,
    );
  }

  /** Starts the run's loop, or has it look again at once. */
  #update(runId: string, follows = this.#serving): void {
    if (this.#closed) return;
    const running = this.#loopOf(runId, follows);
    if (running) {
      running.isStale = true;
      this.#signals.emit(`wake ${runId}`);
      return;
    }
    const loop: Loop = { runId, follows, control: new AbortController(), isStale: false };
    this.#loops.add(loop);
    loop.ended = this.#keepUpdating(runId, loop)
      .catch((error) => log.error('following a pull request failed', error, { runId }))
      .finally(() => this.#loops.delete(loop));
    // An owner that is about to exit waits for a pull request that is due, but not for one that is followed.
    if (!follows) void this.#runs.track(loop.ended);
  }

  async #keepUpdating(runId: string, loop: Loop): Promise<void> {
    const { signal } = loop.control;
    const updater = await this.#updater(runId);
    while (!signal.aborted) {
      loop.isStale = false;
      const waitMs = await this.#lock.acquire(runId, () => this.#updateOnce(runId, loop, updater));
      if (loop.isStale) continue;
      if (waitMs === undefined) return;
      await waitFor(this.#signals, `wake ${runId}`, waitMs, signal);
    }
  }

  /** Returns how long to wait, or undefined if the loop has no more to do. */
  async #updateOnce(
    runId: string,
    { follows, control: { signal } }: Loop,
    updater: Updater,
  ): Promise<number | undefined> {
    const { journal } = this.#runs.services;
    const configFile = this.#configFiles.get(runId);
    if (signal.aborted) return undefined;
    const waitMs = journal.has(runId) ? await updater.update(follows, signal, configFile) : 0;
    const run = journal.has(runId) ? this.#run(runId) : undefined;
    const { isRequested, following } = run?.pullRequest ?? {};
    if (!isRequested && !following) this.#setUnsettled(runId, false);
    if (!run || !following || !follows || signal.aborted) return undefined;
    if (isReopened(run)) await this.#resume(run, configFile);
    return waitMs;
  }

  /** If the crew can't start, as when its provider is gone, following ends with the reason. */
  async #resume({ id }: Run, configFile?: string): Promise<void> {
    try {
      await resume(this.#runs, id, { configFile });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#runs.record(id, unfollow(this.#run(id), `The run could not go on: ${error.message}`));
    }
  }
}
