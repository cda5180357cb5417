import { InputError, messageOf } from '../../core/base/errors.ts';
import type { Event } from '../../core/events/event.ts';
import { isDueNow, unfollow } from '../../core/rules/pull-request.ts';
import type { Destination } from '../../core/state/pull-request.ts';
import type { Run } from '../../core/state/run.ts';
import { ForgeError } from '../../forge/forge.ts';
import { log } from '../../log/log.ts';
import { refreshHead } from '../refresh.ts';
import type { RunRegistry } from '../run-registry.ts';
import { poll } from './follow.ts';
import type { PullRequestOptions } from './options.ts';
import { publish } from './publish.ts';
import { Diverged } from './push.ts';
import { type ForgeSession, openSession, reachOf } from './session.ts';

const MAX_BACK_OFF_MS = 10 * 60_000;

const gaveUp = (run: Run, trouble: string): Event[] =>
  run.pullRequest?.isRequested ? [...unfollow(run), { type: 'pr.failed', trouble }] : unfollow(run, trouble);

function recordRequest(session: ForgeSession, given: Destination, draft: boolean): void {
  const { pullRequest } = session.run();
  // A base that was not named now must not undo a change that somebody has made on the forge.
  const keptBase = pullRequest?.pull ? undefined : session.base;
  const destination = {
    remote: session.source.name,
    into: session.target.repository.path,
    base: given.base ?? keptBase,
  };
  const moved = (['remote', 'into'] as const).find(
    (key) => given[key] && destination[key] !== pullRequest?.destination[key],
  );
  if (moved && pullRequest?.pull) {
    throw new InputError(`The run has its pull request already, so --${moved} can't change: ${pullRequest.pull.url}`);
  }
  session.record({ type: 'pr.requested', destination, draft });
}

/** What an attempt that failed was given is forgotten. */
function destinationOf({ pullRequest }: Run, { remote, into, base }: Destination): Destination {
  const { destination, pull, isRequested } = pullRequest ?? {};
  const kept = pull || isRequested ? destination : undefined;
  return { remote: remote ?? kept?.remote, into: into ?? kept?.into, base: base ?? pull?.base ?? kept?.base };
}

/** Does for one run's pull request whatever its journal asks for. Its methods must not run at the same time. */
export class Updater {
  readonly #runs: RunRegistry;
  readonly #runId: string;
  #open?: { session: ForgeSession; user?: string };
  #failures = 0;

  constructor(runs: RunRegistry, runId: string) {
    this.#runs = runs;
    this.#runId = runId;
  }

  get #run(): Run {
    return this.#runs.recorder(this.#runId).run;
  }

  /** Where the pull request would go. It changes nothing. */
  async destination(signal: AbortSignal, configFile?: string) {
    const { source, target, base } = await this.#connect({}, signal, configFile);
    return { remote: source.name, from: source.repository.path, into: target.repository.path, base };
  }

  /** Pushes and writes now, as the user has asked. A failure is recorded, and thrown too. */
  async publishNow(
    { draft = false, follow, onlyUpdate, ...given }: PullRequestOptions,
    signal: AbortSignal,
    configFile?: string,
  ) {
    await refreshHead(this.#runs, this.#runId);
    const { id, head, base, pullRequest } = this.#run;
    if (head === base) throw new ForgeError('refused', `Nothing has landed in run ${id}, so there is nothing to push.`);
    const keepsDraft = pullRequest?.keepsDraft;
    const isUpdate = onlyUpdate && pullRequest?.pull;
    const session = await this.#connect(isUpdate ? {} : given, signal, configFile);
    if (!isUpdate) recordRequest(session, given, draft);
    const beginsFollowing = follow && !session.run().pullRequest?.following;
    if (beginsFollowing) session.record({ type: 'pr.followed' });
    try {
      await publish(session);
    } catch (error) {
      // Following merges the other commits, and then pushes.
      if (error instanceof Diverged && follow && pullRequest?.pull) return;
      const trouble = signal.aborted ? 'It was interrupted.' : messageOf(error);
      session.record(...(beginsFollowing ? unfollow(this.#run) : []), { type: 'pr.failed', trouble, keepsDraft });
      throw error;
    }
  }

  /** Opens a pull request that is due, or with `follows`, polls. Returns how long to wait before the next call. */
  async update(follows: boolean, signal: AbortSignal, configFile?: string): Promise<number> {
    try {
      const { pollMs } = reachOf(this.#runs.services, signal, configFile).config;
      return await this.#update(follows, signal, configFile).then(
        () => pollMs,
        (error) => this.#onFailure(error, pollMs, signal),
      );
    } catch (error) {
      if (signal.aborted) return 0;
      if (!(error instanceof InputError)) log.error('updating a pull request failed', error, { runId: this.#runId });
      this.#runs.record(this.#runId, gaveUp(this.#run, messageOf(error)));
      return 0;
    }
  }

  async #update(follows: boolean, signal: AbortSignal, configFile?: string): Promise<void> {
    const run = this.#run;
    const { following, pull } = run.pullRequest ?? {};
    const polls = follows && following && pull;
    if (!polls && !isDueNow(run)) return;
    if (this.#open?.session.signal !== signal) this.#open = { session: await this.#connect({}, signal, configFile) };
    const open = this.#open;
    if (!polls) return publish(open.session);
    open.user ??= await open.session.forge.user();
    await poll(open.session, open.user);
    this.#failures = 0;
    const { pullRequest } = this.#run;
    if (pullRequest?.following && pullRequest.trouble) open.session.record({ type: 'pr.delayed' });
  }

  /** Waits out what passes by itself, and throws the rest. A refused token is looked up once more, as it may be renewed. */
  #onFailure(error: unknown, pollMs: number, signal: AbortSignal): number {
    this.#open = undefined;
    const { following, trouble } = this.#run.pullRequest ?? {};
    if (signal.aborted || !following || !(error instanceof ForgeError)) throw error;
    this.#failures++;
    const isSecondRefusal = error.kind === 'token' && trouble === error.message;
    if (isSecondRefusal || !['limit', 'unreachable', 'token'].includes(error.kind)) throw error;
    if (trouble !== error.message) this.#runs.record(this.#runId, [{ type: 'pr.delayed', trouble: error.message }]);
    if (error.until) return Math.min(error.until - Date.now(), 6 * MAX_BACK_OFF_MS);
    return Math.min(pollMs * 2 ** (this.#failures - 1), Math.max(pollMs, MAX_BACK_OFF_MS));
  }

  #connect(given: Destination, signal: AbortSignal, configFile?: string): Promise<ForgeSession> {
    const reach = reachOf(this.#runs.services, signal, configFile);
    return openSession(this.#runs, this.#runId, destinationOf(this.#run, given), reach);
  }
}
