import type { ContentBlock, RequestPermissionResponse } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../core/base/errors.ts';
import type { ModelRequest } from '../../core/base/models.ts';
import type { Session, TurnEnd } from '../../core/base/outcomes.ts';
import { oneLine, paragraphs } from '../../core/base/text.ts';
import { log } from '../../log/log.ts';
import type { Processes } from '../../processes/processes.ts';
import type { AgentListener, AgentSpec, LiveAgent, Prompt } from '../agent.ts';
import { faultOf } from '../faults.ts';
import { argsOf, launch } from '../launch.ts';
import { fillTemplate, valueAt } from '../message-patterns.ts';
import { pickModel } from '../models.ts';
import { withResetTime } from '../reset-time.ts';
import { TranscriptWriter } from '../transcript-writer.ts';
import { TOOL_CALL_FACTOR, Watchdog } from '../watchdog.ts';
import { AgentConnection } from './connection.ts';
import { type AcceptedContent, contentOf, refusesImages } from './content.ts';
import { type Ending, endingOf, observeFailure, type TurnObservations } from './ending.ts';
import { LoopDetector } from './loop-detector.ts';
import {
  notificationSchema,
  type PermissionParams,
  type PromptResponse,
  promptResponseSchema,
  type ToolCall,
  type Update,
} from './messages.ts';
import { CANCELLED_RESPONSE, isCrewCall, replyTo, requestOf } from './permissions.ts';
import { openSession, startFailure } from './session.ts';
import { SessionControls } from './session-controls.ts';
import { ToolCalls } from './tool-calls.ts';
import { busiestModel, UsageMeter } from './usage-meter.ts';

const MAX_START_MS = 120_000;
/**
 * The least time that an agent gets to start, however low the limit on silence is, since many starting at once are
 * slow.
 */
const MIN_START_MS = 20_000;
const CANCEL_MS = 4000;
/** Text is masked and searched for commands synchronously, which blocks all other runs, so its size is limited. */
const CHUNK_MB = 4;
const TURN_MB = 16;
const MB = 1024 * 1024;

interface Turn extends TurnObservations {
  /** The agent has made a tool call, so the model was reached. */
  active: boolean;
  /** Ends the agent if it ignores a request to cancel. */
  escalation?: NodeJS.Timeout;
  loopDetector: LoopDetector;
  /** What the agent did, if we cancelled the turn because it would not have ended. */
  loop?: string;
}

function crewToolsNote({ provider: { toolName, textCommands }, crew }: AgentSpec): string {
  if (!toolName || textCommands || crew.tools.length === 0) return '';
  const names = crew.tools.map((tool) => fillTemplate(toolName, { tool })).join(', ');
  return `Your crew tools are on the MCP server "crew": ${names}. If one is not loaded, search your tools for its name.`;
}

const toolNote = (spec: AgentSpec): string => paragraphs(crewToolsNote(spec), spec.advice);

/** One agent process, with one session. */
export class AcpAgent implements LiveAgent {
  session: Session = { id: '', reloaded: false, systemPrompt: false };
  readonly #spec: AgentSpec;
  readonly #listener: AgentListener;
  readonly #connection: AgentConnection;
  readonly #transcript: TranscriptWriter;
  readonly #calls: ToolCalls;
  readonly #meter: UsageMeter;
  readonly #watchdog = new Watchdog((what) => void this.#connection.end(what));
  readonly #openPermissionRequests = new Set<AbortController>();
  readonly #launchModel: ModelRequest;
  readonly #startMs: number;
  #controls?: SessionControls;
  #accepted: AcceptedContent = { image: false, embeddedContext: false };
  /** The model that last answered, if the agent reports it. The chosen model may be only an alias, such as `auto`. */
  #answeringModel?: string;
  #turn?: Turn;
  #lastTurn?: Promise<TurnEnd>;
  /** Before the first prompt, whatever the agent sends is replayed history. */
  #prompted = false;
  /** Whether the model has been told where its crew tools are, and has not forgotten that turn. */
  #knowsTools = false;
  #stopped = false;
  #lossReported = false;
  #textSincePrompt = 0;

  static async start(spec: AgentSpec, listener: AgentListener, processes: Processes, signal: AbortSignal) {
    signal.throwIfAborted();
    const agent = new AcpAgent(spec, listener, processes);
    const connection = agent.#connection;
    const abort = () => void connection.end('was stopped');
    signal.addEventListener('abort', abort);
    try {
      await connection.within(agent.#startMs, 'start', () => agent.#open());
      if (connection.cause !== undefined) throw new Error(connection.cause);
    } catch (error) {
      const failure = await startFailure(connection, spec.provider.name, error);
      signal.throwIfAborted();
      throw failure;
    } finally {
      signal.removeEventListener('abort', abort);
    }
    void connection.ended.then(async (cause) => {
      await agent.#lastTurn;
      if (!agent.#stopped && !agent.#lossReported) listener.lost(cause);
    });
    return agent;
  }

  private constructor(spec: AgentSpec, listener: AgentListener, processes: Processes) {
    const { provider, models } = spec;
    this.#spec = spec;
    this.#listener = listener;
    this.#startMs = Math.min(MAX_START_MS, Math.max(MIN_START_MS, spec.silenceMs));
    this.#transcript = new TranscriptWriter((piece) => listener.piece(piece));
    this.#calls = new ToolCalls(this.#transcript, (call) => this.#cancelIfLooping(call));
    this.#meter = new UsageMeter(provider, (usage) => listener.usage({ model: this.#model, ...usage }));
    // Command-line arguments must be chosen before the agent has listed its models.
    this.#launchModel = {
      model: provider.modelArgs && pickModel(models, [])?.model,
      effort: provider.effortArgs && models[0]?.effort,
    };
    this.#connection = new AgentConnection(
      provider,
      launch(provider, argsOf(provider, this.#launchModel), spec, processes),
      {
        onMessage: () => this.#resetWatchdog(),
        update: (params) => this.#handleNotification(params),
        ask: (ask, signal) => this.#handlePermissionRequest(ask, signal),
      },
    );
  }

  prompt(prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    // A second prompt would cancel the first in some agents.
    if (this.#turn) return Promise.resolve({ reason: 'error', words: '', detail: 'A turn is in flight already.' });
    this.#lastTurn = this.#runTurn(prompt, sent).catch((error) => this.#abandonTurn(error));
    return this.#lastTurn;
  }

  async choose(models: ModelRequest[]): Promise<Session> {
    const { model, effort } = this.#launchModel;
    const setAtLaunch = model !== undefined && model === pickModel(models, [])?.model;
    const chosen = await this.#connection.within(this.#startMs, 'change its model', async () =>
      this.#controls?.choose(setAtLaunch ? [] : models),
    );
    const { unmatched: _, ...session } = this.session;
    this.#answeringModel = undefined;
    this.session = { ...session, ...chosen, model: chosen?.model ?? model, effort: chosen?.effort ?? effort };
    return this.session;
  }

  cancel(): void {
    const turn = this.#turn;
    if (!turn || turn.cancelled) return;
    turn.cancelled = true;
    this.#connection.agent
      .notify('session/cancel', { sessionId: this.session.id })
      .catch((error) => log.error('cancelling a turn failed', error));
    for (const pending of this.#openPermissionRequests) pending.abort();
    const cause = turn.loop ?? 'ignored a request to cancel its turn';
    turn.escalation = setTimeout(() => this.#connection.end(cause), CANCEL_MS);
  }

  /** A turn is cancelled first, so that the agent can report what it used and save its session. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.cancel();
    await this.#lastTurn;
    await this.#connection.end('was stopped');
  }

  get #model(): string | undefined {
    return this.#answeringModel ?? this.#controls?.model ?? this.session.model;
  }

  async #open(): Promise<void> {
    const { provider, edits, permissionMode, models } = this.#spec;
    const { info, accepted, ...session } = await openSession(this.#connection, this.#spec, toolNote(this.#spec));
    this.#accepted = accepted;
    this.session = { ...session, ...(provider.forgetsUnfinishedTurns && { forgetsUnfinishedTurns: true }) };
    this.#controls = new SessionControls(this.#connection, session.id, info);
    if (provider.modes) await this.#controls.setMode(provider.modes[edits ? permissionMode : 'read']);
    await this.choose(models);
  }

  async #runTurn(prompt: Prompt, sent: () => void): Promise<TurnEnd> {
    const turn: Turn = {
      cancelled: false,
      failureReported: false,
      lastChunk: '',
      active: false,
      loopDetector: new LoopDetector(),
    };
    let answer: PromptResponse = {};
    let ending: Ending;
    this.#turn = turn;
    try {
      answer = await this.#send(prompt, sent);
      this.#answeringModel = busiestModel(answer) ?? this.#answeringModel;
      ending = endingOf(answer, turn, this.#spec.provider);
    } catch (error) {
      ending = this.#endingAfterError(error, turn);
    }
    if (turn.loop && ending.reason === 'cancelled') {
      ending = { reason: 'error', detail: `${this.#spec.provider.name} ${turn.loop}.` };
    }
    this.#turn = undefined;
    clearTimeout(turn.escalation);
    this.#resetWatchdog();
    if (ending.reason !== 'finished') {
      for (const pending of this.#openPermissionRequests) pending.abort();
      this.#calls.failOpenCalls();
    }
    this.#knowsTools ||= ending.reason === 'finished' || !this.session.forgetsUnfinishedTurns;
    this.#lossReported = ending.reason === 'lost';
    if (this.#lossReported) await this.#connection.ended;
    const wasCutShort = ending.reason === 'lost' || ending.reason === 'cancelled';
    const ran = turn.active || ending.reason === 'finished' || (wasCutShort && this.#meter.sawModelCall);
    await this.#meter.end(answer.usage, ran, this.#model, ending.reason === 'lost');
    if (ending.reason === 'error' && this.#hasSpentCap) ending = { ...ending, reason: 'capped' };
    return { ...(await withResetTime(ending, turn.resetsAt)), words: this.#transcript.replyEnd };
  }

  get #hasSpentCap(): boolean {
    const { provider, capUsd } = this.#spec;
    return provider.spendingCap !== undefined && capUsd !== undefined && this.#meter.reportedUsd >= capUsd - 1e-9;
  }

  #endingAfterError(error: unknown, turn: Turn): Ending {
    const detail = this.#connection.cause;
    if (detail !== undefined) return this.#stopped ? { reason: 'cancelled' } : { reason: 'lost', detail };
    return turn.cancelled ? { reason: 'cancelled' } : faultOf(error, this.#spec.provider);
  }

  async #abandonTurn(error: unknown): Promise<TurnEnd> {
    this.#turn = undefined;
    this.#lossReported = true;
    this.#resetWatchdog();
    const detail = await this.#connection.end(
      `ended its turn in a way that could not be handled (${oneLine(messageOf(error), 200)})`,
    );
    return { reason: 'lost', detail, words: this.#transcript.replyEnd };
  }

  async #send(prompt: Prompt, sent: () => void): Promise<PromptResponse> {
    if (this.#connection.cause !== undefined) throw new Error(this.#connection.cause);
    const { id: sessionId, reloaded, systemPrompt } = this.session;
    if (!this.#prompted && reloaded) this.#meter.resumeTotal(this.#spec.resume?.costCounter);
    const text = paragraphs(prompt.text, !this.#knowsTools && !systemPrompt && toolNote(this.#spec));
    const blocks = contentOf(prompt.attachments ?? [], this.#accepted, this.#spec.provider);
    this.#prompted = true;
    this.#textSincePrompt = 0;
    this.#calls.clear();
    this.#transcript.prompt(text);
    this.#meter.begin(text.length);
    this.#resetWatchdog();
    // `sent` records the prompt before the SDK writes it. In the other order, a crash in between would repeat the
    // prompt.
    sent();
    const request = (content: ContentBlock[]) =>
      this.#connection.agent.request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text }, ...content],
        _meta: { flightdeck: prompt.meta },
      });
    const answer = request(blocks).catch((error) => {
      // The agent has done nothing with the prompt, so it can be sent again.
      if (this.#turn?.active || this.#turn?.cancelled || !refusesImages(error, blocks)) throw error;
      return request(blocks.filter(({ type }) => type !== 'image'));
    });
    return promptResponseSchema.parse(await answer);
  }

  #cancelIfLooping(call: ToolCall): void {
    const turn = this.#turn;
    if (!turn || turn.cancelled) return;
    turn.loop = turn.loopDetector.count(call);
    if (turn.loop) this.cancel();
  }

  #resetWatchdog(): void {
    const waiting = !this.#turn || this.#openPermissionRequests.size > 0;
    this.#watchdog.set(waiting ? undefined : this.#spec.silenceMs * (this.#calls.anyOpen ? TOOL_CALL_FACTOR : 1));
  }

  #handleNotification(params: unknown): void {
    const isOwnSession = valueAt(params, 'sessionId') === this.session.id;
    if (this.#turn && isOwnSession) observeFailure(this.#turn, valueAt(params, 'update'), this.#spec.provider);
    const update = notificationSchema.safeParse(params).data?.update;
    if (!update) return;
    if (update.sessionUpdate === 'config_option_update' && isOwnSession) this.#controls?.changed(update.configOptions);
    else if (!this.#prompted && update.sessionUpdate === 'usage_update') this.#meter.replayed(update);
    else if (this.#prompted && (isOwnSession || 'toolCallId' in update)) this.#handleUpdate(update);
  }

  #handleUpdate(update: Update): void {
    switch (update.sessionUpdate) {
      case 'usage_update':
        this.#answeringModel = update._meta?.['_claude/model'] ?? this.#answeringModel;
        this.#meter.update(update, this.#model);
        break;
      case 'compaction_update':
        if (update.status === 'completed') this.#meter.compacted(update.compactionId);
        break;
      case 'plan':
        this.#transcript.plan(update.entries ?? []);
        break;
      case 'tool_call':
        this.#meter.wrote(JSON.stringify(update.rawInput ?? '').length);
        if (this.#turn) Object.assign(this.#turn, { lastChunk: '', active: true });
        this.#meter.toolStatus(update.status);
        this.#calls.record(update, { begins: true });
        break;
      case 'tool_call_update':
        this.#meter.toolStatus(update.status);
        this.#calls.record(update, { begins: false });
        break;
      case 'agent_message_chunk':
        this.#handleText('reply', update.content.text);
        break;
      case 'agent_thought_chunk':
        this.#handleText('thought', update.content.text);
        break;
    }
  }

  #handleText(kind: 'reply' | 'thought', text: string): void {
    this.#textSincePrompt += text.length;
    if (text.length > CHUNK_MB * MB)
      return void this.#connection.end(`sent more than ${CHUNK_MB} MB of text in one message`);
    if (this.#textSincePrompt > TURN_MB * MB)
      return void this.#connection.end(`sent more than ${TURN_MB} MB of text in one turn`);
    if (this.#turn && kind === 'reply' && text.trim()) this.#turn.lastChunk = text;
    this.#meter.wrote(text.length);
    this.#transcript.text(kind, text);
  }

  async #handlePermissionRequest(ask: PermissionParams, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
    if (!this.#prompted || this.#turn?.cancelled || withdrawn.aborted) return CANCELLED_RESPONSE;
    const call = this.#calls.merged(ask.toolCall);
    if (isCrewCall(call, this.#spec.provider, this.#spec.crew.tools)) return replyTo(ask, true);
    const pending = new AbortController();
    const dropped = new Promise<undefined>((resolve) => {
      pending.signal.addEventListener('abort', () => resolve(undefined));
    });
    withdrawn.addEventListener('abort', () => pending.abort());
    this.#openPermissionRequests.add(pending);
    this.#resetWatchdog();
    try {
      const allowed = await Promise.race([
        dropped,
        this.#listener.permission(requestOf(call, this.#spec.provider), pending.signal),
      ]);
      if (allowed === undefined) return CANCELLED_RESPONSE;
      // Some agents announce a call only by asking about it.
      this.#calls.record({ ...call, status: allowed ? 'in_progress' : 'failed' }, { begins: true });
      return replyTo(ask, allowed);
    } catch (error) {
      log.error('judging a permission request failed', error);
      return replyTo(ask, false);
    } finally {
      this.#openPermissionRequests.delete(pending);
      this.#resetWatchdog();
    }
  }
}
