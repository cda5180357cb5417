import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, ProviderFault } from '../core/base/errors.ts';
import type { Project } from '../core/base/project.ts';
import { gitSettings } from '../git/settings.ts';
import type { AgentLink, ToolAnswer } from '../host/host.ts';
import { accept } from './branches.ts';
import type { Bundles } from './bundles.ts';
import type { Bus } from './bus.ts';
import { fileLog } from './logs.ts';
import { Inbox, type Letter, type Outbox } from './mail.ts';
import type { Owner } from './owner.ts';
import type { Order, Question, Report, Result } from './protocol.ts';
import type { Roster } from './roster.ts';

const ANSWER_LOST = {
  ok: false,
  text: 'Flightdeck restarted during this call. It may have taken effect, so check first.',
};
const NO_AGENT = { ok: false, text: 'Your run is no longer going on.' };

/** Stored with what a letter changed, so that a crash before its acknowledgement repeats nothing. */
interface Mark {
  /** The number of each worker's last letter. */
  taken: Record<string, number>;
  /** To the tool calls in the very last. */
  answers: Order[];
}

interface Pending {
  worker: string;
  sent?: () => void;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export interface Post {
  bus: Bus;
  bundles: Bundles;
  roster: Roster;
  owner: Owner;
  to(worker: string): Outbox<Order>;
}

export const markOf = (runId: string) => `cluster run ${runId}`;

/** The server's end of one run: its calls that are out, its agents' links, and the reports that come back. */
export class Channel {
  project?: Project;
  /** The workers that have been told that the run is driven. */
  readonly workers = new Set<string>();
  readonly #post: Post;
  readonly #runId: string;
  readonly #inbox: Inbox<Report>;
  readonly #pending = new Map<string, Pending>();
  readonly #links = new Map<string, AgentLink>();
  readonly #questions = new Map<string, { worker: string; control: AbortController }>();
  #closed?: Error;

  constructor(post: Post, runId: string) {
    this.#post = post;
    this.#runId = runId;
    this.#inbox = new Inbox(post.bus, 'reports', runId, (letter) => this.#take(letter));
  }

  link(worker: string, agent: string, link: AgentLink): void {
    this.#links.set(`${worker} ${agent}`, link);
    this.#attach(worker);
  }

  /** An abort is passed on, and the worker's result still awaited. */
  async ask<T>(worker: string, order: Order & { id: string }, signal?: AbortSignal, sent?: () => void): Promise<T> {
    const { id } = order;
    signal?.throwIfAborted();
    if (this.#closed) throw this.#closed;
    if (!this.#post.roster.holdsLease(worker)) throw new Error('its worker is gone');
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

  awaits(worker: string): boolean {
    return [...this.#pending.values()].some((pending) => pending.worker === worker);
  }

  /** Gives up on one worker, or on all. */
  drop(why: Error, worker?: string): void {
    const isMeant = (entry: { worker: string }) => worker === undefined || entry.worker === worker;
    for (const pending of this.#pending.values()) if (isMeant(pending)) pending.reject(why);
    for (const question of this.#questions.values()) if (isMeant(question)) question.control.abort();
  }

  /** From now on nothing is sent or taken. What the workers report waits in the stream. */
  close(why: Error): void {
    this.#closed ??= why;
    this.#inbox.close();
    this.drop(why);
  }

  #attach(worker: string): void {
    if (!this.workers.has(worker)) this.#send(worker, { kind: 'attach', runId: this.#runId });
    this.workers.add(worker);
  }

  #send(worker: string, order: Order): void {
    if (!this.#closed && this.#post.roster.holdsLease(worker)) this.#post.to(worker).send(order);
  }

  async #take({ from, number, items }: Letter<Report>): Promise<void> {
    const { owner, roster } = this.#post;
    const name = markOf(this.#runId);
    const { taken = {}, answers = [] } = owner.notes.get<Mark>(name) ?? {};
    const isRefused = () => number < (taken[from] ?? 0) || !roster.holdsLease(from);
    const last = items.at(-1);
    if (isRefused()) return;
    if (last?.kind === 'result') await this.#unpack(last);
    if (this.#closed) throw this.#closed;
    if (isRefused()) return;

    if (number !== taken[from]) {
      owner.record(this.#runId, name, (): Mark => {
        answers.splice(0, answers.length, ...items.flatMap((report) => this.#hear(from, report) ?? []));
        return { taken: { ...taken, [from]: number }, answers };
      });
    }
    for (const answer of answers) this.#send(from, answer);
    if (last?.kind === 'result' || last?.kind === 'sent') {
      this.#settle(last);
      // By then the engine has journalled it, or has failed to and closed this channel.
      await nextTurn();
    }
    if (answers.length > 0) await this.#post.to(from).flush();
    if (this.#closed) throw this.#closed;
  }

  async #unpack(result: Result): Promise<void> {
    const { bundles, owner } = this.#post;
    const { shipment, value, log } = result;
    try {
      if (shipment && this.project) await accept(bundles, this.project, this.#runId, shipment);
      if (log !== undefined) fileLog(join(owner.stateDir, 'runs', this.#runId, 'logs'), value, log);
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

  /** Gives the answer, if it is a question whose answer is known at once. */
  #hear(worker: string, report: Report): Order | undefined {
    const link = 'agent' in report ? this.#links.get(`${worker} ${report.agent}`) : undefined;
    if (report.kind === 'piece') link?.piece(report.piece);
    if (report.kind === 'usage') link?.usage(report.usage);
    if (report.kind === 'lost') link?.lost(report.detail);
    if (report.kind === 'withdrawn') this.#questions.get(report.id)?.control.abort();
    if (report.kind !== 'question' || this.#questions.has(report.id)) return undefined;

    const { id, question, again } = report;
    const control = new AbortController();
    // A tool call is never made twice. If its real answer has gone out, the worker ignores this one.
    const answer = again && question.kind === 'tool' ? ANSWER_LOST : this.#answer(worker, question, control.signal);
    if (!(answer instanceof Promise)) return { kind: 'answer', id, value: answer };
    this.#questions.set(id, { worker, control });
    void answer
      .then(
        (value) => this.#send(worker, { kind: 'answer', id, value }),
        (error) => this.#send(worker, { kind: 'answer', id, error: messageOf(error) }),
      )
      .finally(() => this.#questions.delete(id));
    return undefined;
  }

  #answer(worker: string, question: Question, signal: AbortSignal): unknown {
    if (question.kind === 'fetch') return this.#bundle(question.wants, question.haves);
    const link = this.#links.get(`${worker} ${question.agent}`);
    if (question.kind === 'permission') return link?.permission(question.request, signal) ?? false;
    const answer = link?.call(question.tool, question.args) ?? NO_AGENT;
    const bare = ({ ok, text }: ToolAnswer) => ({ ok, text });
    return answer instanceof Promise ? answer.then(bare) : bare(answer);
  }

  async #bundle(wants: string[], haves: string[]): Promise<string | undefined> {
    if (!this.project) throw new Error(NO_AGENT.text);
    return this.#post.bundles.send((await gitSettings(this.project)).git, wants, haves);
  }
}
