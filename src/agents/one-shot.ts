import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../core/base/errors.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Session, TurnEnd } from '../core/base/outcomes.ts';
import { oneLine } from '../core/base/text.ts';
import type { Processes } from '../processes/processes.ts';
import type { AgentListener, AgentSpec, LiveAgent, Prompt } from './agent.ts';
import { faultInText } from './faults.ts';
import { History } from './history.ts';
import { accountOf, argsOf, endingOf, launch } from './launch.ts';
import { pickWish } from './models.ts';
import { priceOf, tokensIn } from './prices.ts';
import { Scribe } from './scribe.ts';
import { TOOL_CALL_FACTOR, Watchdog } from './watchdog.ts';

const STDIN_BYTES = 200_000;
/** Linux takes 128 KB in one argument, and Windows 32 KB in a whole command line. */
const ARGUMENT_BYTES = process.platform === 'win32' ? 30_000 : 120_000;
const OUTPUT_CHARACTERS = 16 * 1024 * 1024;

type Ending = Omit<TurnEnd, 'words'>;

/** A CLI that is run once for each prompt. It asks no permission, and remembers only what we send again. */
export class OneShotAgent implements LiveAgent {
  session: Session;
  readonly #spec: AgentSpec;
  readonly #listener: AgentListener;
  readonly #processes: Processes;
  readonly #scribe: Scribe;
  readonly #history: History;
  #turn?: Promise<TurnEnd>;
  #interrupt?: (ending: Ending) => void;
  #stopped = false;

  constructor(spec: AgentSpec, listener: AgentListener, processes: Processes) {
    this.#spec = spec;
    this.#listener = listener;
    this.#processes = processes;
    this.#scribe = new Scribe((piece) => listener.piece(piece));
    this.#history = new History(spec.instructions);
    // The instructions open every run, which is all that a system prompt does.
    this.session = { id: randomUUID(), reloaded: false, systemPrompt: true };
    void this.choose(spec.models);
  }

  async choose(models: ModelRequest[]): Promise<Session> {
    const { modelArgs, effortArgs } = this.#spec.provider;
    const { unmatched: _, ...session } = this.session;
    const wish = pickWish(models, []);
    if (wish && (modelArgs || wish.model === undefined)) {
      this.session = { ...session, model: wish.model ?? session.model, effort: effortArgs && wish.effort };
    } else {
      this.session = models.length > 0 ? { ...session, unmatched: true } : session;
    }
    return this.session;
  }

  prompt({ text }: Prompt, sent: () => void): Promise<TurnEnd> {
    if (this.#stopped) return Promise.resolve({ reason: 'cancelled', words: '' });
    this.#turn = this.#run(text, sent)
      .catch((error): Ending => ({ reason: 'error', detail: messageOf(error) }))
      .then((ending) => ({ ...ending, words: stripVTControlCharacters(this.#scribe.words) }));
    return this.#turn;
  }

  cancel(): void {
    this.#interrupt?.({ reason: 'cancelled' });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.cancel();
    await this.#turn;
  }

  async #run(text: string, sent: () => void): Promise<Ending> {
    const { provider, silenceMs } = this.#spec;
    const byArgument = provider.args.some((arg) => arg.includes('{prompt}'));
    const whole = this.#history.before(text, byArgument ? ARGUMENT_BYTES : STDIN_BYTES);
    this.#scribe.prompt(text);
    if (byArgument && Buffer.byteLength(whole) > ARGUMENT_BYTES) {
      const detail = `The prompt is too long for an argument. Take {prompt} out of providers.${provider.id}.args to use stdin.`;
      return { reason: 'error', detail };
    }
    // A leading dash would make an option of it, and no argument can hold NUL.
    const args = argsOf(provider, this.session, whole.replace(/^-/, ' -').replaceAll('\0', ''));
    const { child, ended, stderr } = launch(provider, args, this.#spec, this.#processes);
    let interrupted: Ending | undefined;
    const interrupt = (ending: Ending) => {
      interrupted ??= ending;
      child.stop().catch(() => {});
    };
    const lose = (what: string) => interrupt({ reason: 'lost', detail: accountOf(provider, what, stderr()) });
    this.#interrupt = interrupt;

    // Its tool calls can't be seen, so it always gets as long as an open one.
    const watchdog = new Watchdog(lose);
    const alive = () => watchdog.set(silenceMs * TOOL_CALL_FACTOR);
    let printed = 0;
    child.stderr.on('data', alive);
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      alive();
      printed += chunk.length;
      if (printed > OUTPUT_CHARACTERS) return lose('printed more than 16 MB in one turn');
      try {
        this.#scribe.text('reply', chunk);
      } catch (error) {
        // Nothing up the stack would catch it, and it would end Flightdeck.
        lose(`printed text that could not be handled (${oneLine(messageOf(error), 200)})`);
      }
    });
    alive();
    child.stdin.end(byArgument ? '' : whole);
    if (child.pid !== undefined) sent();

    const exit = await ended;
    this.#interrupt = undefined;
    child.stdout.destroy();
    child.stderr.destroy();
    watchdog.set();
    await child.stop();
    if (child.pid !== undefined) this.#history.add(text, this.#scribe.words);
    if (exit.code === 0 || interrupted) await this.#estimate(whole.length, printed);
    if (interrupted) return interrupted;
    if (exit.code === 0) return { reason: 'finished' };
    const detail = accountOf(provider, endingOf(exit), stderr());
    if (exit.code === null) return { reason: 'lost', detail };
    return { reason: faultInText(stderr() || this.#scribe.words.slice(-500)).reason, detail };
  }

  async #estimate(read: number, written: number): Promise<void> {
    const { model } = this.session;
    const tokens = { input: tokensIn(read), output: tokensIn(written), cacheRead: 0, cacheWrite: 0 };
    this.#listener.usage({ tokens, tokensEstimated: true, model, estimatedUsd: await priceOf(tokens, model) });
  }
}
