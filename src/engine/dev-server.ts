import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../core/base/errors.ts';
import { lines } from '../core/base/text.ts';
import { describeFailure } from '../core/prompts/feedback.ts';
import { Folders } from '../host/folders.ts';
import { isListening, loopbackUrlsIn } from '../processes/addresses.ts';
import { describeExit, shellThatEndsWithUs } from '../processes/shell.ts';
import type { Services } from './services.ts';
import { openTrial, type Trial, type TrialPlan } from './trial-checkout.ts';

const LOG_CHARS = 100_000;
const PROBE_MS = 300;
const DRAIN_MS = 1000;
const SETUP_NOTE = 'This is the set-up that the run last used. It is not read from the config file again.';

export interface DevServerView {
  status: 'preparing' | 'running' | 'stopped' | 'ended';
  command: string;
  commit: string;
  taskId?: string;
  /** The end of its output. */
  log: string;
  url?: string;
  /** Why it ended, if nobody stopped it. */
  ending?: string;
}

/** One start of a project's dev server, in a trial checkout. */
export class DevServer {
  readonly view: DevServerView;
  /** Resolves once none of its processes is left. It never rejects. */
  readonly ended: Promise<void>;
  readonly #services: Services;
  readonly #control = new AbortController();
  #output = '';

  constructor(services: Services, plan: TrialPlan, command: string, taskId?: string) {
    this.#services = services;
    this.view = { status: 'preparing', command, commit: plan.commit, taskId, log: '' };
    this.ended = this.#run(plan)
      .catch((error) => `It could not be started: ${messageOf(error)}`)
      .then((ending) => {
        const outcome = this.#control.signal.aborted ? { status: 'stopped' } : { status: 'ended', ending };
        Object.assign(this.view, outcome, { url: undefined });
      });
  }

  get isActive(): boolean {
    return this.view.status === 'preparing' || this.view.status === 'running';
  }

  stop(): Promise<void> {
    this.#control.abort();
    return this.ended;
  }

  /** Returns a sentence on how it ended. */
  async #run(plan: TrialPlan): Promise<string> {
    const { localHost, stateDir, env, secrets } = this.#services;
    const trial = await openTrial(localHost, new Folders(stateDir, env), plan, this.#control.signal);
    try {
      const failure = trial.setupFailure;
      if (!failure) return `It ${await this.#serve(trial)}.`;
      this.#append(secrets.mask(failure.excerpt));
      return lines(
        `It was not started, because ${describeFailure(failure)}.`,
        `The whole output is in ${failure.log}`,
        SETUP_NOTE,
      );
    } finally {
      trial.release();
    }
  }

  async #serve({ cwd, env, sandbox }: Trial): Promise<string> {
    const { signal } = this.#control;
    signal.throwIfAborted();
    const { argv, ...quoting } = shellThatEndsWithUs(this.view.command);
    const [program = '', ...args] = argv;
    // Some servers open a browser by themselves, and Python holds its output back from a pipe.
    const serverEnv = { BROWSER: 'none', PYTHONUNBUFFERED: '1', ...env };
    const child = this.#services.processes.spawn(program, args, { cwd, env: serverEnv, sandbox, ...quoting });
    this.view.status = 'running';
    signal.addEventListener('abort', child.stop);
    const drained = Promise.all([child.stdout, child.stderr].map((stream) => this.#read(stream)));
    void this.#findAddress(Number(env.PORT));
    const exit = await child.exited;
    await child.stop();
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    return describeExit(exit) ?? 'exited with 0';
  }

  async #read(stream: Readable): Promise<void> {
    const masking = this.#services.secrets.stream();
    stream.setEncoding('utf8').on('data', (text: string) => this.#append(masking.push(text)));
    await finished(stream).catch(() => {});
    this.#append(masking.end());
  }

  /** The raw output is kept, since an escape sequence may arrive in two pieces. */
  #append(text: string): void {
    this.#output = (this.#output + text).slice(-LOG_CHARS);
    this.view.log = stripVTControlCharacters(this.#output);
  }

  /** An address with the port that it was given is the best. Any other may be that of a service which it only uses. */
  async #findAddress(port: number): Promise<void> {
    while (this.view.status === 'running') {
      const listens = await isListening(port);
      if (this.view.status !== 'running') return;
      const printed = loopbackUrlsIn(this.view.log);
      const own = printed.find((url) => new URL(url).port === String(port));
      this.view.url = own ?? (listens ? `http://localhost:${port}/` : (this.view.url ?? printed[0]));
      if (own) return;
      await sleep(listens || this.view.url ? PROBE_MS * 10 : PROBE_MS, undefined, { ref: false });
    }
  }
}
