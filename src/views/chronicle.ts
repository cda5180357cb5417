import type { TurnEnd } from '../core/base/outcomes.ts';
import { LEAD } from '../core/base/roles.ts';
import type { Entry } from '../core/events/event.ts';
import type { Agent } from '../core/state/agent.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import { agentOf, type Run } from '../core/state/run.ts';
import { addUsage, noSpend, totalTokens, totalUsd } from '../core/state/spend.ts';
import { isClosed, type Phase } from '../core/state/task.ts';
import { evolve } from '../kinds/kinds.ts';
import { narrate } from './narration.ts';

export const PURPOSES = ['planning', 'work', 'review', 'rework'] as const;
export type Purpose = (typeof PURPOSES)[number];

interface Span {
  start: number;
  /** Absent while it lasts. */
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
}

export interface Charge {
  at: number;
  agentId: string;
  purpose: Purpose;
  costUsd: number;
  estimatedUsd: number;
  tokens: number;
}

/** What happened when, in order. */
export interface History {
  turns: TurnSpan[];
  phases: PhaseSpan[];
  charges: Charge[];
  lines: { seq: number; at: number; type: Entry['type']; text: string; taskId?: string }[];
}

/** Reviewing and talking count as such whatever the attempt; an author's later attempts are rework. */
function purposeOf({ id, job, turn }: Agent): Purpose {
  if (id === LEAD || job?.kind === 'talk') return 'planning';
  return job?.kind === 'review' ? 'review' : (turn?.attempt ?? 1) > 1 ? 'rework' : 'work';
}

/** Folds a journal, and keeps what the state alone forgets. */
export class Chronicle implements History {
  run?: Run;
  readonly entries: Entry[] = [];
  readonly turns: TurnSpan[] = [];
  readonly phases: PhaseSpan[] = [];
  readonly charges: Charge[] = [];
  readonly lines: History['lines'] = [];
  readonly #lastTurn = new Map<string, TurnSpan>();
  readonly #lastPhase = new Map<string, PhaseSpan>();

  add(entry: Entry): void {
    const run = evolve(this.run, entry);
    const { seq, at, type } = entry;
    this.run = run;
    this.entries.push(entry);
    const taskId = entry.type === 'task.declared' ? entry.task.id : 'taskId' in entry ? entry.taskId : undefined;
    const text = narrate(run, entry);
    if (text) this.lines.push({ seq, at, type, text, taskId });

    if (entry.type === 'turn.started') {
      const agent = agentOf(run, entry.agentId);
      const span = { agentId: agent.id, taskId: agent.turn?.taskId, purpose: purposeOf(agent), start: at };
      this.turns.push(span);
      this.#lastTurn.set(agent.id, span);
    } else if (entry.type === 'turn.ended') {
      Object.assign(this.#lastTurn.get(entry.agentId) ?? {}, { end: at, reason: entry.end.reason });
    } else if (entry.type === 'run.grounded') {
      // After a crash this is recorded much later, so the turns end with the last thing that was known.
      const end = this.entries.findLast((earlier) => !earlier.type.startsWith('run.'))?.at;
      for (const span of this.#lastTurn.values()) if (!span.end) Object.assign(span, { end, reason: 'cancelled' });
    } else if (entry.type === 'usage.recorded') {
      const spend = addUsage(noSpend(), entry.usage);
      const { agentId } = entry;
      const purpose = this.#lastTurn.get(agentId)?.purpose ?? 'planning';
      const { costUsd, estimatedUsd } = spend;
      const tokens = totalTokens(spend);
      if (tokens + totalUsd(spend) > 0) this.charges.push({ at, agentId, purpose, costUsd, estimatedUsd, tokens });
    }

    const task = taskId === undefined ? undefined : run.tasks.get(taskId);
    const last = task && this.#lastPhase.get(task.id);
    if (!task || last?.phase === task.phase) return;
    if (last) last.end ??= at;
    const span = {
      taskId: task.id,
      phase: task.phase,
      attempt: attemptNumber(task),
      start: at,
      end: isClosed(task) ? at : undefined,
    };
    this.phases.push(span);
    this.#lastPhase.set(task.id, span);
  }
}

/** The history as it was known at that time. */
export function historyAt({ turns, phases, charges, lines }: History, time: number): History {
  const begun = <T extends Span>(spans: T[]) =>
    spans
      .filter(({ start }) => start <= time)
      .map((span) => ((span.end ?? 0) > time ? { ...span, end: undefined, reason: undefined } : span));
  const past = ({ at }: { at: number }) => at <= time;
  return { turns: begun(turns), phases: begun(phases), charges: charges.filter(past), lines: lines.filter(past) };
}
