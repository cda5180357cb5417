import type { RequestPermissionResponse } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../core/base/errors.ts';
import type { ModelRequest } from '../../core/base/models.ts';
import type { Session, TurnEnd } from '../../core/base/outcomes.ts';
import { oneLine, paragraphs } from '../../core/base/text.ts';
import type { Processes } from '../../processes/processes.ts';
import type { AgentListener, AgentSpec, LiveAgent, Prompt } from '../agent.ts';
import { faultOf } from '../faults.ts';
import { argsOf, launch } from '../launch.ts';
import { pickWish } from '../models.ts';
import { Scribe } from '../scribe.ts';
import { fill, shows, valueAt } from '../signs.ts';
import { TOOL_CALL_FACTOR, Watchdog } from '../watchdog.ts';
import { Controls } from './controls.ts';
import { type Ending, endingOf, type Seen } from './ending.ts';
import { type Answer, type Ask, answerSchema, notificationSchema, type Update } from './messages.ts';
import { busiestModel, Meter } from './meter.ts';
import { Peer } from './peer.ts';
import { isCrewCall, replyTo, requestOf, UNANSWERED } from './permissions.ts';
import { openSession, startFailure } from './session.ts';
import { ToolCalls } from './tool-calls.ts';

const START_MS = 120_000;
/** Many agents starting at once are slow, however low the limit on silence is set. */
const LEAST_START_MS = 20_000;
const CANCEL_MS = 4000;
/** Text is masked and searched for commands as it comes, and no other run moves meanwhile. */
const CHUNK_MB = 4;
const TURN_MB = 16;
const MB = 1024 * 1024;

interface Turn extends Seen {
  active: boolean;
  escalation?: NodeJS.Timeout;
}

function toolNote({ provider: { toolName, textCommands }, crew }: AgentSpec): string {
  if (!toolName || textCommands || crew.tools.length === 0) return '';
  const names = crew.tools.map((tool) => fill(toolName, { tool })).join(', ');
  return `Your crew tools are on the MCP server "crew": ${names}. If one is not loaded, search your tools for its name.`;
}

/** One agent process, with one session. */
export class AcpAgent implements LiveAgent {
  session: Session = { id: '', reloaded: false, systemPrompt: false };
  readonly #spec: AgentSpec;
  readonly #listener: AgentListener;
  readonly #peer: Peer;
  readonly #scribe: Scribe;
  readonly #calls: ToolCalls;
  readonly #meter: Meter;
  readonly #watchdog = new Watchdog((what) => void this.#peer.end(what));
  readonly #questions = new Set<AbortController>();
  readonly #launchWish: ModelRequest;
  readonly #startMs: number;
  #controls?: Controls;
  /** The model that last answered, where the agent says: the one chosen may be an alias such as `auto`. */
  #served?: string;
  #turn?: Turn;
  #lastTurn?: Promise<TurnEnd>;
  /** Until the first prompt, whatever the agent sends is history. */
  #prompted = false;
  #stopped = false;
  #lossTold = false;
  #textSincePrompt = 0;

  static async start(spec: AgentSpec, listener: AgentListener, processes: Processes, signal: AbortSignal) {
    signal.throwIfAborted();
    const agent = new AcpAgent(spec, listener, processes);
    const peer = agent.#peer;
    const abort = () => void peer.end('was stopped');
    signal.addEventListener('abort', abort);
    try {
      await peer.within(agent.#startMs, 'start', () => agent.#open());
      if (peer.cause !== undefined) throw new Error(peer.cause);
    } catch (error) {
      const failure = await startFailure(peer, spec.provider.name, error);
      signal.throwIfAborted();
      throw failure;
    } finally {
      signal.removeEventListener('abort', abort);
    }
    void peer.gone.then(async (cause) => {
      await agent.#lastTurn;
      if (!agent.#stopped && !agent.#lossTold) listener.lost(cause);
    });
    return agent;
  }

  private constructor(spec: AgentSpec, listener: AgentListener, processes: Processes) {
    const { provider, models } = spec;
    this.#spec = spec;
    this.#listener = listener;
    this.#startMs = Math.min(START_MS, Math.max(LEAST_START_MS, spec.silenceMs));
    this.#scribe = new Scribe((piece) => listener.piece(piece));
    this.#calls = new ToolCalls(this.#scribe);
    this.#meter = new Meter(provider, (usage) => listener.usage({ ...usage, model: this.#model }));
    // Arguments are fixed before the agent has listed its models.
    this.#launchWish = {
      model: provider.modelArgs && pickWish(models, [])?.model,
      effort: provider.effortArgs && models[0]?.effort,
    };
    this.#peer = new Peer(provider, launch(provider, argsOf(provider, this.#launchWish), spec, processes), {
      heard: () => this.#watch(),
      update: (params) => this.#hear(params),
      ask: (ask, signal) => this.#ask(ask, signal),
    });
  }

  prompt(prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    // A second prompt would cancel the first in some agents.
    if (this.#turn) return Promise.resolve({ reason: 'error', words: '', detail: 'A turn is in flight already.' });
    this.#lastTurn = this.#runTurn(prompt, sent).catch((error) => this.#abandonTurn(error));
    return this.#lastTurn;
  }

  async choose(models: ModelRequest[]): Promise<Session> {
    const { model, effort } = this.#launchWish;
    const given = model !== undefined && model === pickWish(models, [])?.model;
    const chosen = await this.#peer.within(this.#startMs, 'change its model', async () =>
      this.#controls?.choose(given ? [] : models),
    );
    const { unmatched: _, ...session } = this.session;
    this.#served = undefined;
    this.session = { ...session, ...chosen, model: chosen?.model ?? model, effort: chosen?.effort ?? effort };
    return this.session;
  }

  cancel(): void {
    const turn = this.#turn;
    if (!turn || turn.cancelled) return;
    turn.cancelled = true;
    this.#peer.agent.notify('session/cancel', { sessionId: this.session.id }).catch(() => {});
    for (const question of this.#questions) question.abort();
    turn.escalation = setTimeout(() => this.#peer.end('ignored a request to cancel its turn'), CANCEL_MS);
  }

  /** A turn is cancelled first, so that the agent can report what it used and save its session. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.cancel();
    await this.#lastTurn;
    await this.#peer.end('was stopped');
  }

  get #model(): string | undefined {
    return this.#served ?? this.#controls?.model ?? this.session.model;
  }

  async #open(): Promise<void> {
    const { provider, edits, permissionMode, models } = this.#spec;
    const { offer, ...session } = await openSession(this.#peer, this.#spec, toolNote(this.#spec));
    this.session = session;
    this.#controls = new Controls(this.#peer, session.id, offer);
    if (provider.modes) await this.#controls.setMode(provider.modes[edits ? permissionMode : 'read']);
    await this.choose(models);
  }

  async #runTurn(prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    const turn: Turn = { cancelled: false, flagged: false, lastChunk: '', active: false };
    let answer: Answer = {};
    let ending: Ending;
    this.#turn = turn;
    try {
      answer = await this.#send(prompt, sent);
      this.#served = busiestModel(answer) ?? this.#served;
      ending = endingOf(answer, turn, this.#spec.provider);
    } catch (error) {
      const detail = this.#peer.cause;
      if (detail !== undefined) ending = this.#stopped ? { reason: 'cancelled' } : { reason: 'lost', detail };
      else ending = turn.cancelled ? { reason: 'cancelled' } : faultOf(error, this.#spec.provider);
    }
    this.#turn = undefined;
    clearTimeout(turn.escalation);
    this.#watch();
    if (ending.reason !== 'finished') {
      for (const question of this.#questions) question.abort();
      this.#calls.abandon();
    }
    this.#lossTold = ending.reason === 'lost';
    if (this.#lossTold) await this.#peer.gone;
    await this.#meter.end(answer.usage, turn.active || ending.reason === 'finished', this.#model);
    return { ...ending, words: this.#scribe.words };
  }

  async #abandonTurn(error: unknown): Promise<TurnEnd> {
    this.#turn = undefined;
    this.#lossTold = true;
    this.#watch();
    const detail = await this.#peer.end(
      `ended its turn in a way that could not be handled (${oneLine(messageOf(error), 200)})`,
    );
    return { reason: 'lost', detail, words: this.#scribe.words };
  }

  async #send(prompt: Prompt, sent: () => void): Promise<Answer> {
    if (this.#peer.cause !== undefined) throw new Error(this.#peer.cause);
    const { id: sessionId, reloaded, systemPrompt } = this.session;
    if (!this.#prompted && reloaded) this.#meter.carryOn(this.#spec.resume?.costCounter);
    const text = paragraphs(prompt.text, !this.#prompted && !systemPrompt && toolNote(this.#spec));
    this.#prompted = true;
    this.#textSincePrompt = 0;
    this.#calls.forget();
    this.#scribe.prompt(text);
    this.#meter.begin(text.length);
    this.#watch();
    // The SDK writes a moment later, by when this is recorded. The other way round, a crash would repeat the prompt.
    sent();
    const answer = this.#peer.agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text }],
      _meta: { flightdeck: prompt.meta },
    });
    return answerSchema.parse(await answer);
  }

  #watch(): void {
    const waiting = !this.#turn || this.#questions.size > 0;
    this.#watchdog.set(waiting ? undefined : this.#spec.silenceMs * (this.#calls.anyOpen ? TOOL_CALL_FACTOR : 1));
  }

  #hear(params: unknown): void {
    const sign = this.#spec.provider.failure?.sign;
    const own = valueAt(params, 'sessionId') === this.session.id;
    if (this.#turn && own && sign && shows(valueAt(params, 'update'), sign)) this.#turn.flagged = true;
    const update = notificationSchema.safeParse(params).data?.update;
    if (!update) return;
    if (update.sessionUpdate === 'config_option_update' && own) this.#controls?.changed(update.configOptions);
    else if (!this.#prompted && update.sessionUpdate === 'usage_update') this.#meter.replayed(update);
    else if (this.#prompted && (own || 'toolCallId' in update)) this.#take(update);
  }

  #take(update: Update): void {
    const turn = this.#turn;
    if (update.sessionUpdate === 'usage_update') {
      this.#served = update._meta?.['_claude/model'] ?? this.#served;
      this.#meter.update(update);
    } else if (update.sessionUpdate === 'compaction_update') {
      if (update.status === 'completed') this.#meter.compacted(update.compactionId);
    } else if (update.sessionUpdate === 'plan') {
      this.#scribe.plan(update.entries ?? []);
    } else if ('toolCallId' in update) {
      const begins = update.sessionUpdate === 'tool_call';
      if (begins) this.#meter.wrote(JSON.stringify(update.rawInput ?? '').length);
      if (begins && turn) Object.assign(turn, { lastChunk: '', active: true });
      this.#calls.note(update, begins);
    } else if ('content' in update) {
      this.#takeText(update.sessionUpdate === 'agent_message_chunk' ? 'reply' : 'thought', update.content.text);
    }
  }

  #takeText(kind: 'reply' | 'thought', text: string): void {
    this.#textSincePrompt += text.length;
    if (text.length > CHUNK_MB * MB) return void this.#peer.end(`sent more than ${CHUNK_MB} MB of text in one message`);
    if (this.#textSincePrompt > TURN_MB * MB)
      return void this.#peer.end(`sent more than ${TURN_MB} MB of text in one turn`);
    if (this.#turn && kind === 'reply' && text.trim()) this.#turn.lastChunk = text;
    this.#meter.wrote(text.length);
    this.#scribe.text(kind, text);
  }

  async #ask(ask: Ask, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
    if (!this.#prompted || this.#turn?.cancelled || withdrawn.aborted) return UNANSWERED;
    const call = this.#calls.whole(ask.toolCall);
    if (isCrewCall(call, this.#spec.provider, this.#spec.crew.tools)) return replyTo(ask, true);
    const question = new AbortController();
    const dropped = new Promise<undefined>((resolve) => {
      question.signal.addEventListener('abort', () => resolve(undefined));
    });
    withdrawn.addEventListener('abort', () => question.abort());
    this.#questions.add(question);
    this.#watch();
    try {
      const allowed = await Promise.race([dropped, this.#listener.permission(requestOf(call), question.signal)]);
      if (allowed === undefined) return UNANSWERED;
      // Some agents announce a call only by asking about it.
      this.#calls.note({ ...call, status: allowed ? 'in_progress' : 'failed' }, true);
      return replyTo(ask, allowed);
    } catch {
      return replyTo(ask, false);
    } finally {
      this.#questions.delete(question);
      this.#watch();
    }
  }
}
