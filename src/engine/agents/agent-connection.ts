import { messageOf } from '../../core/base/errors.ts';
import type { Usage } from '../../core/base/outcomes.ts';
import { LEAD } from '../../core/base/roles.ts';
import { oneLine } from '../../core/base/text.ts';
import type { Outcome } from '../../core/commands/decide.ts';
import { warned } from '../../core/rules/inbox.ts';
import { processLost, usageReported } from '../../core/rules/processes.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { AgentLink, ToolAnswer } from '../../host/host.ts';
import { log } from '../../log/log.ts';
import type { PermissionRequest } from '../../permissions/request.ts';
import { SANDBOX_HINT } from '../../processes/sandbox/refusals.ts';
import type { Provider } from '../../protocol/provider.ts';
import { TextCommands } from '../../protocol/text-form.ts';
import type { TranscriptPiece } from '../../protocol/transcript.ts';
import type { MaskStream } from '../../secrets/secrets.ts';
import type { RunDriver } from '../run-driver.ts';
import type { Services } from '../services.ts';
import { LastReply } from './last-reply.ts';
import { requestPermission } from './permission-request.ts';
import { TextCommandRunner } from './text-command-runner.ts';

const CHECKPOINT_TIMEOUT_MS = 20_000;
/** A request for permission is masked, stored and shown to a person in full, so its size is limited. */
const MAX_REQUEST_MB = 2;

/** A reply or thought that is arriving in chunks. */
interface StreamedText {
  item: string;
  kind: 'reply' | 'thought';
  masking: MaskStream;
  commands?: TextCommands;
}

/** Passes the output, commands and permission requests of one agent process to its run. */
export class AgentConnection implements AgentLink {
  /** Filled only for an agent whose reply is its result. */
  readonly reply = new LastReply();
  /** When the agent last sent any output. */
  heardAt = 0;

  readonly #driver: RunDriver;
  readonly #services: Services;
  readonly #agent: Agent;
  readonly #generation: number;
  /** Absent for an agent that calls commands as tools, or has none. */
  readonly #textCommands?: TextCommandRunner;
  #streamed?: StreamedText;
  /** The last denied permission request, until the agent does something else. */
  #lastDenial?: string;
  #hasWarnedOfRefusal = false;

  constructor(driver: RunDriver, services: Services, agent: Agent, provider: Provider) {
    this.#driver = driver;
    this.#services = services;
    this.#agent = agent;
    this.#generation = agent.generation;
    if (provider.textCommands && driver.recorder.run.kind.agentsUseCommands) {
      this.#textCommands = new TextCommandRunner(driver, agent, (name, args) => this.#command(name, args));
    }
  }

  piece(piece: TranscriptPiece): void {
    const { item, kind, text } = piece;
    const replyIsResult = !this.#driver.recorder.run.kind.agentsUseCommands;
    this.heardAt = Date.now();
    if (replyIsResult) this.#followReply(piece);
    if (kind === 'prompt') {
      this.flush();
      this.#textCommands?.startTurn();
    }
    if (kind === 'prompt' || kind === 'tool') {
      const masked = this.#services.secrets.mask(text);
      const isRefused = piece.kind === 'tool' && piece.refusedWrite && this.#driver.recorder.run.sandbox.active;
      this.#store({ ...piece, text: isRefused ? `${masked} (${SANDBOX_HINT})` : masked });
      if (isRefused) this.#warnOfRefusal(masked);
      if (kind === 'prompt') this.#driver.recorder.files.writePrompt(this.#agent, masked);
      return;
    }
    const streamed = this.#streamFor(item, kind);
    // For these agents a reply is work. Any other must call a command to show that it went on after a denial.
    if (kind === 'reply' && (this.#agent.id === LEAD || replyIsResult)) this.#lastDenial = undefined;
    this.#store({ item, kind, text: streamed.masking.push(text) });
    this.#textCommands?.run(streamed.commands?.push(text));
  }

  usage(usage: Usage): void {
    this.#driver.update(() => usageReported(this.#driver.recorder.run, this.#agent.id, usage));
  }

  lost(detail: string): void {
    this.flush();
    this.#driver.update(() => processLost(this.#driver.recorder.run, this.#agent.id, this.#generation, detail));
  }

  call(tool: string, args: unknown) {
    const outcome = this.#command(tool, args);
    return outcome.events.some(({ type }) => type === 'checkpoint.asked') ? this.#awaitCheckpoint(outcome) : outcome;
  }

  async permission(request: PermissionRequest, signal: AbortSignal): Promise<boolean> {
    const verdict =
      JSON.stringify(request).length > MAX_REQUEST_MB * 1024 * 1024
        ? { allowed: false, why: `A request for permission may hold ${MAX_REQUEST_MB} MB. Do this in smaller steps.` }
        : await requestPermission(this.#driver, this.#services, this.#agent, request, signal);
    const title = oneLine(request.title.slice(0, 10_000), 300);
    if (verdict) this.#lastDenial = verdict.allowed ? undefined : `${title}\n${verdict.why}`;
    return verdict?.allowed === true;
  }

  /** Returns the denied permission request after which the agent did nothing more, if there was one. */
  endTurn(): string | undefined {
    this.flush();
    const denial = this.#lastDenial;
    this.#lastDenial = undefined;
    return denial;
  }

  /** Passes on the text that was held back in case it was the start of a secret or a command. */
  flush(): void {
    if (!this.#streamed) return;
    const { item, kind, masking, commands } = this.#streamed;
    this.#streamed = undefined;
    this.#store({ item, kind, text: masking.end() });
    this.#textCommands?.run(commands?.end());
  }

  /** Only the first refusal of a process is a warning. The transcript marks each. */
  #warnOfRefusal(call: string): void {
    if (this.#hasWarnedOfRefusal) return;
    this.#hasWarnedOfRefusal = true;
    this.#driver.update(() => [warned(`${this.#agent.id} failed at "${oneLine(call, 200)}": ${SANDBOX_HINT}.`)]);
  }

  #followReply(piece: TranscriptPiece): void {
    const { run } = this.#driver.recorder;
    const tool = piece.kind === 'tool' && this.reply.beginsToolCall(piece) ? piece.tool.kind : undefined;
    this.reply.add(piece);
    if (tool !== undefined) this.#driver.update(() => run.kind.onToolCall?.(run, this.#agent, tool) ?? []);
  }

  #streamFor(item: string, kind: StreamedText['kind']): StreamedText {
    if (this.#streamed?.item === item) return this.#streamed;
    this.flush();
    const commands = this.#textCommands && kind === 'reply' ? new TextCommands() : undefined;
    this.#streamed = { item, kind, masking: this.#services.secrets.stream(), commands };
    return this.#streamed;
  }

  /** Holds back the answer until the checkpoint is committed, so that the agent edits no files meanwhile. */
  async #awaitCheckpoint(outcome: Outcome): Promise<ToolAnswer> {
    const timeout = AbortSignal.timeout(CHECKPOINT_TIMEOUT_MS);
    while (this.#agent.checkpoint && !timeout.aborted) await this.#driver.recorder.nextChange(timeout);
    // A command that did more than ask for the checkpoint keeps its own answer.
    if (timeout.aborted || outcome.events.length > 1) return outcome;
    return this.#agent.checkpointed ?? outcome;
  }

  #store(piece: TranscriptPiece): void {
    if (piece.text === '' && piece.kind !== 'tool') return;
    const { id } = this.#driver.recorder.run;
    this.#services.watchers.publishPiece(id, this.#agent.id, piece);
    this.#services.transcripts.add(id, this.#agent.id, piece);
  }

  /** Never throws. Text commands run inside stream listeners, where an exception would end the process. */
  #command(name: string, args: unknown): Outcome {
    this.#lastDenial = undefined;
    try {
      return this.#driver.command(this.#agent.id, name, args);
    } catch (error) {
      log.error('command failed', error, { runId: this.#driver.recorder.run.id, by: this.#agent.id });
      const text = `Flightdeck could not handle this command, and nothing was done: ${oneLine(messageOf(error), 200)}`;
      return { ok: false, code: 'refused', text, events: [] };
    }
  }
}
