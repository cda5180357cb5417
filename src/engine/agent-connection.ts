import { messageOf } from '../core/base/errors.ts';
import type { Usage } from '../core/base/outcomes.ts';
import { LEAD } from '../core/base/roles.ts';
import { oneLine, quote } from '../core/base/text.ts';
import type { Outcome } from '../core/commands/decide.ts';
import { tell } from '../core/rules/inbox.ts';
import { processLost, usageReported } from '../core/rules/processes.ts';
import type { Agent } from '../core/state/agent.ts';
import type { AgentLink, ToolAnswer } from '../host/host.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import type { Provider } from '../protocol/provider.ts';
import { type TextCommand, TextCommands } from '../protocol/text-form.ts';
import type { TranscriptPiece } from '../protocol/transcript.ts';
import type { MaskStream } from '../secrets/secrets.ts';
import { LastReply } from './last-reply.ts';
import { requestPermission } from './permission-request.ts';
import type { RunDriver } from './run-driver.ts';
import type { Services } from './services.ts';

/** Turns in a row that an agent may be woken for only to read the answers to its text commands. */
const MOST_ANSWER_TURNS = 10;
const MOST_ANSWERS_KEPT = 50;
const CHECKPOINT_MS = 20_000;
/** In one turn. They are carried out back to back, and no other run moves meanwhile. */
const MOST_TEXT_COMMANDS = 1000;
/** A request for permission is masked, journalled and shown to a person in full. */
const REQUEST_MB = 2;

const TOO_MANY_COMMANDS: TextCommand = {
  error: `A turn may hold ${MOST_TEXT_COMMANDS} commands. Those after that were not carried out.`,
};

interface Stretch {
  item: string;
  kind: 'reply' | 'thought';
  masking: MaskStream;
  commands?: TextCommands;
}

/** Joins one process of an agent to its run. */
export class AgentConnection implements AgentLink {
  readonly #driver: RunDriver;
  readonly #services: Services;
  readonly #agent: Agent;
  readonly #generation: number;
  readonly #textCommands: boolean;
  /** Kept only for an agent whose reply is its result. */
  readonly reply = new LastReply();
  heardAt = 0;
  #stretch?: Stretch;
  #denied?: string;
  #commandsInTurn = 0;
  readonly #answered = new Set<number>();

  constructor(driver: RunDriver, services: Services, agent: Agent, provider: Provider) {
    this.#driver = driver;
    this.#services = services;
    this.#agent = agent;
    this.#generation = agent.generation;
    this.#textCommands = provider.textCommands && driver.recorder.run.kind.agentsUseCommands;
  }

  piece(piece: TranscriptPiece): void {
    const { secrets } = this.#services;
    const { item, kind, text } = piece;
    const replyIsResult = !this.#driver.recorder.run.kind.agentsUseCommands;
    this.heardAt = Date.now();
    if (replyIsResult) this.reply.hear(piece);
    if (kind === 'prompt') {
      this.flush();
      this.#commandsInTurn = 0;
    }
    if (kind === 'prompt' || kind === 'tool') {
      const masked = secrets.mask(text);
      this.#store({ ...piece, text: masked });
      if (kind === 'prompt') this.#driver.recorder.files.prompt(this.#agent, masked);
      return;
    }
    if (this.#stretch?.item !== item) {
      this.flush();
      const commands = this.#textCommands && kind === 'reply' ? new TextCommands() : undefined;
      this.#stretch = { item, kind, masking: secrets.stream(), commands };
    }
    // The words of a lead or a node are its answer; a worker's are none.
    if (kind === 'reply' && (this.#agent.id === LEAD || replyIsResult)) this.#denied = undefined;
    this.#store({ item, kind, text: this.#stretch.masking.push(text) });
    this.#obey(this.#stretch.commands?.push(text));
  }

  usage(usage: Usage): void {
    this.#driver.take(() => usageReported(this.#driver.recorder.run, this.#agent.id, usage));
  }

  lost(detail: string): void {
    this.flush();
    this.#driver.take(() => processLost(this.#driver.recorder.run, this.#agent.id, this.#generation, detail));
  }

  call(tool: string, args: unknown) {
    const outcome = this.#command(tool, args);
    return outcome.events.some(({ type }) => type === 'checkpoint.asked') ? this.#checkpointed(outcome) : outcome;
  }

  /** It takes a moment, and the agent should not edit on before it knows what was taken. */
  async #checkpointed(outcome: Outcome): Promise<ToolAnswer> {
    const patience = AbortSignal.timeout(CHECKPOINT_MS);
    while (this.#agent.checkpoint && !patience.aborted) await this.#driver.recorder.changed(patience);
    return (!patience.aborted && outcome.events.length === 1 && this.#agent.checkpointed) || outcome;
  }

  async permission(request: PermissionRequest, signal: AbortSignal): Promise<boolean> {
    const verdict =
      JSON.stringify(request).length > REQUEST_MB * 1024 * 1024
        ? { allowed: false, why: `A request for permission may hold ${REQUEST_MB} MB. Do this in smaller steps.` }
        : await requestPermission(this.#driver, this.#services, this.#agent, request, signal);
    const title = oneLine(request.title.slice(0, 10_000), 300);
    if (verdict) this.#denied = verdict.allowed ? undefined : `${title}\n${verdict.why}`;
    return verdict?.allowed === true;
  }

  /** Gives the denial after which the agent did nothing more, if there was one. */
  endTurn(): string | undefined {
    this.flush();
    const denied = this.#denied;
    this.#denied = undefined;
    return denied;
  }

  /** Lets out the text that was held back in case it was the start of a secret or a command. */
  flush(): void {
    if (!this.#stretch) return;
    const { item, kind, masking, commands } = this.#stretch;
    this.#stretch = undefined;
    this.#store({ item, kind, text: masking.end() });
    this.#obey(commands?.end());
  }

  #store(piece: TranscriptPiece): void {
    if (piece.text === '' && piece.kind !== 'tool') return;
    const { id } = this.#driver.recorder.run;
    this.#services.watchers.hear(id, this.#agent.id, piece);
    this.#services.transcripts.add(id, this.#agent.id, piece);
  }

  /** Text commands are run from stream listeners and cluster letters, where an exception would reach every run. */
  #command(name: string, args: unknown): Outcome {
    this.#denied = undefined;
    try {
      return this.#driver.command(this.#agent.id, name, args);
    } catch (error) {
      const text = `Flightdeck could not handle this command, and nothing was done: ${oneLine(messageOf(error), 200)}`;
      return { ok: false, code: 'refused', text, events: [] };
    }
  }

  /** The first command past the limit becomes an error that says so, and later ones are dropped. */
  #withinLimit(commands: TextCommand[]): TextCommand[] {
    const room = MOST_TEXT_COMMANDS - this.#commandsInTurn;
    this.#commandsInTurn += commands.length;
    if (room < 0) return [];
    return commands.length > room ? [...commands.slice(0, room), TOO_MANY_COMMANDS] : commands;
  }

  /** An error or the answer to a question is worth a prompt; other results wait for one. */
  #obey(commands: TextCommand[] = []): void {
    const agent = this.#agent;
    for (const command of this.#withinLimit(commands)) {
      const broken = 'error' in command;
      const { ok, text, events } = broken
        ? { ok: false, text: command.error, events: [] }
        : this.#command(command.name, command.args);
      if (agent.ended || (agent.inbox.length >= MOST_ANSWERS_KEPT && command !== TOO_MANY_COMMANDS)) continue;
      const awaited = !ok || events.length === 0;
      if (!this.#answered.has(agent.turns - 1) && !this.#answered.has(agent.turns)) this.#answered.clear();
      if (awaited) this.#answered.add(agent.turns);
      const wakes = awaited && this.#answered.size <= MOST_ANSWER_TURNS ? 'now' : 'never';
      const heading = broken
        ? 'A command in your last reply was broken'
        : `Your earlier ${command.name} ${ok ? 'was answered' : 'was refused'}`;
      this.#driver.take(() => [tell(agent.id, `${heading}:\n${quote('the crew', text)}`, wakes)]);
    }
  }
}
