import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../core/base/errors.ts';
import type { ModelRequest } from '../core/base/models.ts';
import { isRefusal, type Session, type TurnEnd } from '../core/base/outcomes.ts';
import { oneLine } from '../core/base/text.ts';
import { log } from '../log/log.ts';
import type { Processes } from '../processes/processes.ts';
import type { AgentListener, AgentSpec, LiveAgent, Prompt } from './agent.ts';
import { faultInText, isLimitNotice } from './faults.ts';
import { History } from './history.ts';
import { argsOf, describeExit, describeProblem, type Launched, launch } from './launch.ts';
import { pickModel } from './models.ts';
import { estimateCost, tokensIn } from './prices.ts';
import { withResetTime } from './reset-time.ts';
import { TranscriptWriter } from './transcript-writer.ts';
import { TOOL_CALL_FACTOR, Watchdog } from './watchdog.ts';

const STDIN_BYTES = 200_000;
/** Linux takes 128 KB in one argument, and Windows 32 KB in a whole command line. */
const ARGUMENT_BYTES = process.platform === 'win32' ? 30_000 : 120_000;
const OUTPUT_CHARACTERS = 16 * 1024 * 1024;

type Ending = Omit<TurnEnd, 'words'>;

/**
 * An agent whose CLI is run once for each prompt. It never asks for permission, and knows of earlier turns only because
 * we send them again.
 */
export class OneShotAgent implements LiveAgent {
  session: Session;
  readonly #spec: AgentSpec;
  readonly #listener: AgentListener;
  readonly #processes: Processes;
  readonly #transcript: TranscriptWriter;
  readonly #history: History;
  #turn?: Promise<TurnEnd>;
  #interrupt?: (ending: Ending) => void;
  #stopped = false;

  constructor(spec: AgentSpec, listener: AgentListener, processes: Processes) {
    this.#spec = spec;
    this.#listener = listener;
    this.#processes = processes;
    this.#transcript = new TranscriptWriter((piece) => listener.piece(piece));
    this.#history = new History(spec.instructions);
    // The instructions are sent at the start of every run of the command, so they act as a system prompt.
    this.session = { id: randomUUID(), reloaded: false, systemPrompt: true };
    void this.choose(spec.models);
  }

  async choose(models: ModelRequest[]): Promise<Session> {
    const { modelArgs, effortArgs } = this.#spec.provider;
    const { unmatched: _, ...session } = this.session;
    const request = pickModel(models, []);
    if (request && (modelArgs || request.model === undefined)) {
      this.session = { ...session, model: request.model ?? session.model, effort: effortArgs && request.effort };
    } else {
      this.session = models.length > 0 ? { ...session, unmatched: true } : session;
    }
    return this.session;
  }

  prompt({ text }: Prompt, sent: () => void): Promise<TurnEnd> {
    if (this.#stopped) return Promise.resolve({ reason: 'cancelled', words: '' });
    this.#turn = this.#run(text, sent)
      .catch((error): Ending => ({ reason: 'error', detail: messageOf(error) }))
      .then((ending) => ({ ...ending, words: stripVTControlCharacters(this.#transcript.replyEnd) }));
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
    const fullText = this.#history.fullPrompt(text, byArgument ? ARGUMENT_BYTES : STDIN_BYTES);
    this.#transcript.prompt(text);
    if (byArgument && Buffer.byteLength(fullText) > ARGUMENT_BYTES) {
      const detail = `The prompt is too long for an argument. Take {prompt} out of providers.${provider.id}.args to use stdin.`;
      return { reason: 'error', detail };
    }
    // A prompt with a leading dash would be read as an option, and an argument can't contain NUL.
    const args = argsOf(provider, this.session, fullText.replace(/^-/, ' -').replaceAll('\0', ''));
    const { child, ended, stderr } = launch(provider, args, this.#spec, this.#processes);
    let interrupted: Ending | undefined;
    const interrupt = (ending: Ending) => {
      interrupted ??= ending;
      child.stop().catch((error) => log.error('ending a process failed', error));
    };
    const abandon = (what: string) => interrupt({ reason: 'lost', detail: describeProblem(provider, what, stderr()) });
    this.#interrupt = interrupt;

    // We can't see this agent's tool calls, so it always gets the longer limit that applies during one.
    const watchdog = new Watchdog(abandon);
    const resetWatchdog = () => watchdog.set(silenceMs * TOOL_CALL_FACTOR);
    let printed = 0;
    child.stderr.on('data', resetWatchdog);
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      resetWatchdog();
      printed += chunk.length;
      if (printed > OUTPUT_CHARACTERS) return abandon('printed more than 16 MB in one turn');
      try {
        this.#transcript.text('reply', chunk);
      } catch (error) {
        // An exception in a stream's listener would be uncaught and would end Flightdeck.
        abandon(`printed text that could not be handled (${oneLine(messageOf(error), 200)})`);
      }
    });
    resetWatchdog();
    child.stdin.end(byArgument ? '' : fullText);
    if (child.pid !== undefined) sent();

    const exit = await ended;
    this.#interrupt = undefined;
    child.stdout.destroy();
    child.stderr.destroy();
    watchdog.set();
    await child.stop();
    const ending = interrupted ?? (await withResetTime(this.#endingOf(exit, stderr())));
    // A refused prompt is sent again at each try, and its copies would crowd out the turns before it.
    if (child.pid !== undefined && !isRefusal(ending.reason)) this.#history.add(text, this.#transcript.replyEnd);
    if (ending.reason === 'finished' || interrupted) await this.#reportEstimatedUsage(fullText.length, printed);
    return ending;
  }

  /** A notice of a limit counts as the last line of a run that failed, or as all that a run printed. */
  #endingOf(exit: Awaited<Launched['ended']>, stderr: string): Ending {
    const reply = stripVTControlCharacters(this.#transcript.replyEnd).trim();
    const lastLine = reply.slice(reply.lastIndexOf('\n') + 1);
    if (isLimitNotice(lastLine) && (exit.code !== 0 || lastLine === reply)) return faultInText(lastLine);
    if (exit.code === 0) return { reason: 'finished' };
    const detail = describeProblem(this.#spec.provider, describeExit(exit), stderr);
    if (exit.code === null) return { reason: 'lost', detail };
    const fault = faultInText(stderr || reply.slice(-500));
    return { reason: fault.reason, detail: stderr || fault.reason === 'error' ? detail : `${detail} ${fault.detail}` };
  }

  async #reportEstimatedUsage(read: number, written: number): Promise<void> {
    const { model } = this.session;
    const tokens = { input: tokensIn(read), output: tokensIn(written), cacheRead: 0, cacheWrite: 0 };
    const cost = await estimateCost(tokens, model, this.#spec.provider);
    this.#listener.usage({ tokens, tokensEstimated: true, model, ...cost });
  }
}
