import type { TurnEnd, Usage } from '../core/base/outcomes.ts';
import { LEAD } from '../core/base/roles.ts';
import type { Entry, EventOf } from '../core/events/event.ts';
import type { Agent } from '../core/state/agent.ts';
import { attemptNumber, feedbackOf, instructionsOf } from '../core/state/attempt.ts';
import { currentBreak } from '../core/state/breaks.ts';
import { candidatesOf, isUndecided, publicId } from '../core/state/candidates.ts';
import { agentOf, type Run } from '../core/state/run.ts';
import { addUsage, noSpend, totalTokens } from '../core/state/spend.ts';
import { type Statement, userWordsIn } from '../core/state/submission.ts';
import { isWithUser } from '../core/state/takeover.ts';
import { isClosed, type Phase, type Task } from '../core/state/task.ts';
import { evolve } from '../kinds/kinds.ts';
import { narrate } from './narration.ts';

export const PURPOSES = ['planning', 'work', 'review', 'rework'] as const;
export type Purpose = (typeof PURPOSES)[number];

/** The author of a merge that no agent made: the user's own work, or a sync that code has settled. */
export const NO_AGENT = 'no agent';

/** A period of time. */
interface Span {
  start: number;
  /** Absent while the span is still going on. */
  end?: number;
}

export interface TurnSpan extends Span {
  agentId: string;
  taskId?: string;
  purpose: Purpose;
  reason?: TurnEnd['reason'];
}

/** The time that a task spent in one phase. A phase that ends a task has no length. */
export interface PhaseSpan extends Span {
  taskId: string;
  phase: Phase;
  attempt: number;
  /** For a candidate, the task that it tries. */
  candidateOf?: string;
  /** Set if the task is `open` but does not wait, since the user or its candidates work on it. */
  workedOnBy?: 'user' | 'candidates';
}

/** What one usage report cost, and what it was spent on. */
export interface Charge {
  at: number;
  agentId: string;
  purpose: Purpose;
  costUsd: number;
  estimatedUsd: number;
  tokens: number;
}

/** A warning that something the user said has reached no agent. */
interface Unread extends Pick<EventOf<'run.warned'>, 'text' | 'messageId' | 'missed'> {
  seq: number;
  at: number;
  /** When the `missed` instructions went into a prompt after all. */
  readAt?: number;
}

/** What happened when, in order. */
export interface History {
  turns: TurnSpan[];
  phases: PhaseSpan[];
  charges: Charge[];
  /** The line of a landing has an `author`, unless its task was done without an agent and without a merge. */
  lines: { seq: number; at: number; type: Entry['type']; text: string; taskId?: string; author?: string }[];
  unread: Unread[];
}

/** What an agent's current turn is spent on. An author's work is `rework` from its second attempt on. */
function purposeOf({ id, job, turn }: Agent): Purpose {
  if (id === LEAD) return 'planning';
  if (job?.kind === 'review') return 'review';
  return (turn?.attempt ?? 1) > 1 ? 'rework' : 'work';
}

function taskIdOf(entry: Entry): string | undefined {
  if (entry.type === 'task.declared' || entry.type === 'task.edited') return entry.task.id;
  return 'taskId' in entry ? entry.taskId : undefined;
}

/** What the first prompt of a job on the task passes on: its text, its instructions, and the words that it was sent back with. */
function statementsInJob(task: Task): Statement[] {
  const feedback = feedbackOf(task);
  const words = feedback && userWordsIn(feedback);
  return [{ by: task.by, text: task.description }, ...instructionsOf(task), ...(words ? [words] : [])];
}

function workedOnBy(task: Task): PhaseSpan['workedOnBy'] {
  if (isWithUser(task)) return 'user';
  return task.phase === 'open' && isUndecided(task) && !task.paused ? 'candidates' : undefined;
}

function authorOf(entry: Entry, task?: Task): string | undefined {
  if (entry.type !== 'task.landed') return undefined;
  return task?.agentId ?? (entry.commit ? NO_AGENT : undefined);
}

/** Applies a journal's events one by one, and keeps their history as well as the run's current state. */
export class RunHistory implements History {
  run?: Run;
  readonly entries: Entry[] = [];
  readonly turns: TurnSpan[] = [];
  readonly phases: PhaseSpan[] = [];
  readonly charges: Charge[] = [];
  readonly lines: History['lines'] = [];
  readonly unread: History['unread'] = [];
  /** For each event about a task, by its `seq`, the number of the attempt that it belongs to. */
  readonly attemptNumbers = new Map<number, number>();
  readonly #lastTurn = new Map<string, TurnSpan>();
  readonly #lastPhase = new Map<string, PhaseSpan>();

  add(entry: Entry): void {
    const run = evolve(this.run, entry);
    const { seq, at, type } = entry;
    this.run = run;
    this.entries.push(entry);
    const taskId = taskIdOf(entry);
    const task = taskId === undefined ? undefined : run.tasks.get(taskId);
    const text = narrate(run, entry);
    if (text) this.lines.push({ seq, at, type, text, taskId, author: authorOf(entry, task) });
    if (entry.type === 'run.warned' && entry.unread)
      this.unread.push({ seq, at, text: entry.text, messageId: entry.messageId, missed: entry.missed });
    if (entry.type === 'turn.started') this.#markRead(run, agentOf(run, entry.agentId), at);

    if (entry.type === 'turn.started') this.#startTurn(agentOf(run, entry.agentId), at);
    if (entry.type === 'turn.ended') this.#endTurn(entry.agentId, entry.end.reason, at);
    if (entry.type === 'run.grounded') this.#cancelOpenTurns(currentBreak(run)?.from ?? at);
    if (entry.type === 'usage.recorded') this.#addCharge(entry.agentId, entry.usage, at);

    if (task) this.#trackTask(run, task, entry);
  }

  #trackTask(run: Run, task: Task, { seq, at, type }: Entry): void {
    // Sending work back ends an attempt, and has begun the next one already.
    this.attemptNumbers.set(seq, attemptNumber(task) - (type === 'task.returned' ? 1 : 0));
    // An event about a task may move its candidates too.
    for (const each of [task, ...candidatesOf(run, task)]) this.#trackPhase(each, at);
  }

  /** Marks the missed instructions that the prompt of an author's new turn holds. */
  #markRead(run: Run, { job, turn }: Agent, at: number): void {
    const task = job?.kind === 'work' && run.tasks.get(job.taskId ?? '');
    if (!task || !turn) return;
    const told = turn.describesJob ? statementsInJob(task) : turn.instructions;
    for (const warning of this.unread) {
      const { missed } = warning;
      const isOfTask = missed?.taskId === task.id || missed?.taskId === publicId(task);
      if (isOfTask && told.some(({ text }) => text === missed.text)) warning.readAt ??= at;
    }
  }

  #startTurn(agent: Agent, at: number): void {
    const span = { agentId: agent.id, taskId: agent.turn?.taskId, purpose: purposeOf(agent), start: at };
    this.turns.push(span);
    this.#lastTurn.set(agent.id, span);
  }

  #endTurn(agentId: string, reason: TurnEnd['reason'], at: number): void {
    const span = this.#lastTurn.get(agentId);
    if (span) Object.assign(span, { end: at, reason });
  }

  /** After a crash, `run.grounded` is recorded much later. So open turns end when the run stopped going. */
  #cancelOpenTurns(stoppedAt: number): void {
    for (const span of this.#lastTurn.values()) {
      if (!span.end) Object.assign(span, { end: Math.max(span.start, stoppedAt), reason: 'cancelled' });
    }
  }

  #addCharge(agentId: string, usage: Usage, at: number): void {
    const spend = addUsage(noSpend(), usage);
    const purpose = this.#lastTurn.get(agentId)?.purpose ?? 'planning';
    const { costUsd, estimatedUsd } = spend;
    const tokens = totalTokens(spend);
    if (tokens > 0 || costUsd > 0 || estimatedUsd !== 0)
      this.charges.push({ at, agentId, purpose, costUsd, estimatedUsd, tokens });
  }

  /** Starts a new span if the task's phase has changed, or who works on it while it is open. */
  #trackPhase(task: Task, at: number): void {
    const last = this.#lastPhase.get(task.id);
    if (last?.phase === task.phase && last.workedOnBy === workedOnBy(task)) return;
    if (last) last.end ??= at;
    const span = {
      taskId: task.id,
      phase: task.phase,
      candidateOf: task.candidate?.of,
      workedOnBy: workedOnBy(task),
      attempt: attemptNumber(task),
      start: at,
      end: isClosed(task) ? at : undefined,
    };
    this.phases.push(span);
    this.#lastPhase.set(task.id, span);
  }
}

/** The history as it was known at that time. */
export function historyAt({ turns, phases, charges, lines, unread }: History, time: number): History {
  const begun = <T extends Span>(spans: T[]) =>
    spans
      .filter(({ start }) => start <= time)
      .map((span) => ((span.end ?? 0) > time ? { ...span, end: undefined, reason: undefined } : span));
  const past = ({ at }: { at: number }) => at <= time;
  return {
    turns: begun(turns),
    phases: begun(phases),
    charges: charges.filter(past),
    lines: lines.filter(past),
    unread: unread.filter(past).map((each) => ((each.readAt ?? 0) > time ? { ...each, readAt: undefined } : each)),
  };
}
