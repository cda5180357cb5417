import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, ProviderFault } from '../core/base/errors.ts';
import type { Project } from '../core/base/project.ts';
import { gitSettings } from '../git/settings.ts';
import { AttachmentFolder } from '../host/attachment-folder.ts';
import type { AgentLink, ToolAnswer } from '../host/host.ts';
import { sendAttachment } from './attachments.ts';
import { type Batch, Inbox, type Outbox } from './batches.ts';
import { applyBranchUpdates } from './branches.ts';
import type { Bundles } from './bundles.ts';
import type { Bus } from './bus.ts';
import { saveLog } from './logs.ts';
import type { Owner } from './owner.ts';
import type { Order, Question, Report, Result } from './protocol.ts';
import type { WorkerRegistry } from './worker-registry.ts';

const ANSWER_LOST = {
  ok: false,
  text: 'Flightdeck restarted during this call. It may have taken effect, so check first.',
};
const NO_AGENT = { ok: false, text: 'Your run is no longer going on.' };

/**
 * How far the server has read a run's reports. It is stored in the same transaction as the changes that a batch made,
 * so a batch that is delivered again after a crash has no second effect.
 */
interface ReadPosition {
  /** The number of the last batch that was handled, by worker id. */
  taken: Record<string, number>;
  /** The answers to the tool calls in the latest batch, to be sent again if that batch is delivered again. */
  answers: Order[];
}

interface PendingCall {
  worker: string;
  sent?: () => void;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export interface ChannelContext {
  bus: Bus;
  bundles: Bundles;
  registry: WorkerRegistry;
  owner: Owner;
  outboxFor(worker: string): Outbox<Order>;
}

export const readPositionKey = (runId: string) => `cluster run ${runId}`;

/** The server's connection to the workers for one run: it sends calls, awaits their results and handles reports. */
export class RunChannel {
  project?: Project;
  /** The workers that have been sent an `attach` order for this run. */
  readonly workers = new Set<string>();
  readonly #context: ChannelContext;
  readonly #runId: string;
  readonly #inbox: Inbox<Report>;
  readonly #pending = new Map<string, PendingCall>();
  readonly #links = new Map<string, AgentLink>();
  readonly #questions = new Map<string, { worker: string; controller: AbortController }>();
  #closed?: Error;

  constructor(context: ChannelContext, runId: string) {
    this.#context = context;
    this.#runId = runId;
    this.#inbox = new Inbox(context.bus, 'reports', runId, (batch) => this.#handleBatch(batch));
  }

  /** Sends what an agent on a worker reports to `link` from now on. */
  link(worker: string, agent: string, link: AgentLink): void {
    this.#links.set(`${worker} ${agent}`, link);
    this.#attach(worker);
  }

  /**
   * Sends an order and waits for its result. An abort is passed on to the worker, whose result is still awaited. `sent`
   * is called once the worker has given a prompt to its agent.
   */
  async ask<T>(worker: string, order: Order & { id: string }, signal?: AbortSignal, sent?: () => void): Promise<T> {
    const { id } = order;
    signal?.throwIfAborted();
    if (this.#closed) throw this.#closed;
    if (!this.#context.registry.holdsLease(worker)) throw new Error('its worker is gone');
    const abort = () => this.#send(worker, { kind: 'abort', id });
    signal?.addEventListener('abort', abort);
    this.#attach(worker);
    this.#send(worker, order);
    try {
      return (await new Promise((resolve, reject) => this.#pending.set(id, { worker, sent, resolve, reject }))) as T;
    } finally {
      this.#pending.delete(id);
      signal?.removeEventListener('abort', abort);
    }
  }

  hasPendingCalls(worker: string): boolean {
    return [...this.#pending.values()].some((pending) => pending.worker === worker);
  }

  /** Fails the pending calls and aborts the open questions of one worker, or of all workers if none is named. */
  failPending(reason: Error, worker?: string): void {
    const matches = (entry: { worker: string }) => worker === undefined || entry.worker === worker;
    for (const pending of this.#pending.values()) if (matches(pending)) pending.reject(reason);
    for (const question of this.#questions.values()) if (matches(question)) question.controller.abort();
  }

  /** Stops sending and receiving. Later reports stay in the stream until the run is driven again. */
  close(reason: Error): void {
    this.#closed ??= reason;
    this.#inbox.close();
    this.failPending(reason);
  }

  #attach(worker: string): void {
    if (!this.workers.has(worker)) this.#send(worker, { kind: 'attach', runId: this.#runId });
    this.workers.add(worker);
  }

  #send(worker: string, order: Order): void {
    if (!this.#closed && this.#context.registry.holdsLease(worker)) this.#context.outboxFor(worker).send(order);
  }

  /** Ignores a batch that is older than the last one handled, or that comes from a worker with no lease. */
  async #handleBatch({ from, number, items }: Batch<Report>): Promise<void> {
    const { owner, registry } = this.#context;
    const name = readPositionKey(this.#runId);
    const { taken = {}, answers = [] } = owner.notes.get<ReadPosition>(name) ?? {};
    const shouldIgnore = () => number < (taken[from] ?? 0) || !registry.holdsLease(from);
    const last = items.at(-1);
    if (shouldIgnore()) return;
    if (last?.kind === 'result') await this.#storeAttachments(last);
    if (this.#closed) throw this.#closed;
    if (shouldIgnore()) return;

    if (number !== taken[from]) {
      owner.record(this.#runId, name, (): ReadPosition => {
        answers.splice(0, answers.length, ...items.flatMap((report) => this.#handleReport(from, report) ?? []));
        return { taken: { ...taken, [from]: number }, answers };
      });
    }
    for (const answer of answers) this.#send(from, answer);
    if (last?.kind === 'result' || last?.kind === 'sent') {
      this.#settle(last);
      // Within one turn of the event loop the engine has journalled the result, or has failed to and closed this
      // channel.
      await nextTurn();
    }
    if (answers.length > 0) await this.#context.outboxFor(from).flush();
    if (this.#closed) throw this.#closed;
  }

  /** Applies the branch updates and saves the log that came with a result. A failure becomes the result's error. */
  async #storeAttachments(result: Result): Promise<void> {
    const { bundles, owner } = this.#context;
    const { shipment: updates, value, log } = result;
    try {
      if (updates && this.project) await applyBranchUpdates(bundles, this.project, this.#runId, updates);
      if (log !== undefined) saveLog(join(owner.stateDir, 'runs', this.#runId, 'logs'), value, log);
    } catch (error) {
      result.error = { message: messageOf(error) };
    }
  }

  #settle(report: Extract<Report, { kind: 'result' | 'sent' }>): void {
    const pending = this.#pending.get(report.id);
    if (report.kind === 'sent') {
      pending?.sent?.();
      if (pending) pending.sent = undefined;
    } else if (report.error) {
      const { fault, message } = report.error;
      pending?.reject(fault ? new ProviderFault(fault, message) : new Error(message));
    } else pending?.resolve(report.value);
  }

  /** Handles one report. Returns the answer if the report is a question that can be answered synchronously. */
  #handleReport(worker: string, report: Report): Order | undefined {
    const link = 'agent' in report ? this.#links.get(`${worker} ${report.agent}`) : undefined;
    if (report.kind === 'piece') link?.piece(report.piece);
    if (report.kind === 'usage') link?.usage(report.usage);
    if (report.kind === 'lost') link?.lost(report.detail);
    if (report.kind === 'withdrawn') this.#questions.get(report.id)?.controller.abort();
    if (report.kind !== 'question' || this.#questions.has(report.id)) return undefined;

    const { id, question, again } = report;
    const controller = new AbortController();
    // A repeated tool call is not run again. If the real answer has already arrived, the worker ignores this one.
    const answer = again && question.kind === 'tool' ? ANSWER_LOST : this.#answer(worker, question, controller.signal);
    if (!(answer instanceof Promise)) return { kind: 'answer', id, value: answer };
    this.#questions.set(id, { worker, controller });
    void answer
      .then(
        (value) => this.#send(worker, { kind: 'answer', id, value }),
        (error) => this.#send(worker, { kind: 'answer', id, error: messageOf(error) }),
      )
      .finally(() => this.#questions.delete(id));
    return undefined;
  }

  #answer(worker: string, question: Question, signal: AbortSignal): unknown {
    if (question.kind === 'fetch') return this.#sendBundle(question.wants, question.haves);
    if (question.kind === 'attachment') {
      const { bus, owner } = this.#context;
      return sendAttachment(bus, AttachmentFolder.ofRun(join(owner.stateDir, 'runs', this.#runId)), question.id);
    }
    const link = this.#links.get(`${worker} ${question.agent}`);
    if (question.kind === 'permission') return link?.permission(question.request, signal) ?? false;
    const answer = link?.call(question.tool, question.args) ?? NO_AGENT;
    const toWire = ({ ok, text }: ToolAnswer) => ({ ok, text });
    return answer instanceof Promise ? answer.then(toWire) : toWire(answer);
  }

  async #sendBundle(wants: string[], haves: string[]): Promise<string | undefined> {
    if (!this.project) throw new Error(NO_AGENT.text);
    return this.#context.bundles.send((await gitSettings(this.project)).git, wants, haves);
  }
}
