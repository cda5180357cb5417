import { attemptNumber } from '../core/state/attempt.ts';
import { elapsedAt, timeGoing } from '../core/state/breaks.ts';
import { candidatesOf } from '../core/state/candidates.ts';
import { statuses, tasksThatNeed } from '../core/state/graph.ts';
import type { Run } from '../core/state/run.ts';
import type { Phase, Task } from '../core/state/task.ts';
import { type History, NO_AGENT, PURPOSES, type Purpose } from './history.ts';
import { isWanted } from './summary.ts';

// Computes the statistics about a run that pages, the pane and notices show, so that they all agree.

/** How many of a project's latest runs are compared. */
export const COMPARED_RUNS = 20;

type Dollars = { costUsd: number; estimatedUsd: number };

const sum = <T>(items: readonly T[], amount: (item: T) => number) =>
  items.reduce((total, item) => total + amount(item), 0);

const dollarsOf = (items: readonly Dollars[], per = 1): Dollars => ({
  costUsd: sum(items, ({ costUsd }) => costUsd) / per,
  estimatedUsd: sum(items, ({ estimatedUsd }) => estimatedUsd) / per,
});

/** Where a run's time and money went. */
export interface TimeAndCost {
  elapsedMs: number;
  /** The total length of all turns, without the run's breaks. */
  agentMs: number;
  purposes: (Dollars & { purpose: Purpose; ms: number })[];
}

export function timeAndCostOf(run: Run, { turns, charges }: History, now: number): TimeAndCost {
  const purposes = PURPOSES.map((purpose) => ({
    purpose,
    ms: sum(turns, (turn) => (turn.purpose === purpose ? timeGoing(run.breaks, turn.start, turn.end ?? now) : 0)),
    ...dollarsOf(charges.filter((charge) => charge.purpose === purpose)),
  }));
  return { elapsedMs: elapsedAt(run, now), agentMs: sum(purposes, ({ ms }) => ms), purposes };
}

/** What became of some tasks. Those that are no longer wanted, or were done before the run, are not counted. */
export interface Tally {
  tasks: number;
  landed: number;
  /** The number that have landed or failed. */
  ended: number;
  /** The number that landed in their first attempt. */
  firstTry: number;
}

interface Outcome {
  task: Task;
  /** An agent has begun the task, or one of its candidates. */
  started: boolean;
  landed: boolean;
  ended: boolean;
}

const wasDoneBefore = ({ phase, starts }: Task) => phase === 'done' && starts === 0;

/** The tasks that this run had to do. A sync is left out, since its first attempt is no agent's. */
function outcomesOf(run: Run): Outcome[] {
  const blockers = tasksThatNeed(run);
  const stageOf = ({ id }: Task) => run.workflow?.nodes.get(id)?.stage.id;
  return statuses(run)
    .filter(([task, status]) => isWanted({ status, stageId: stageOf(task), blockedBy: blockers.get(task)?.id }))
    .filter(([task]) => !wasDoneBefore(task) && !task.merges)
    .map(([task, status]) => {
      const started = [task, ...candidatesOf(run, task)].some(({ starts }) => starts > 0);
      return { task, started, landed: status === 'done', ended: started && (status === 'done' || status === 'failed') };
    });
}

const tally = (outcomes: Outcome[]): Tally => ({
  tasks: outcomes.length,
  landed: outcomes.filter(({ landed }) => landed).length,
  ended: outcomes.filter(({ ended }) => ended).length,
  firstTry: outcomes.filter(({ task, landed }) => landed && attemptNumber(task) === 1).length,
});

export function tallyOf(run: Run): Tally & { notStarted: number; doneBefore: number } {
  const outcomes = outcomesOf(run);
  return {
    ...tally(outcomes),
    notStarted: outcomes.filter(({ started }) => !started).length,
    doneBefore: [...run.tasks.values()].filter(wasDoneBefore).length,
  };
}

/** How well one role did with one model, over the tasks that it started. */
export interface Scorecard extends Tally {
  role: string;
  model: string;
  /** This and `meanAttempts` are of the tasks that have ended, and are absent until one has. */
  firstTryRate?: number;
  meanAttempts?: number;
  /** The cost per landed task, including reviews and failed tasks. It is absent until one has landed. */
  perLanded?: Dollars;
}

function scorecard(role: string, model: string, outcomes: Outcome[]): Scorecard {
  const counts = tally(outcomes);
  const ended = outcomes.filter((outcome) => outcome.ended).map(({ task }) => task);
  if (ended.length === 0) return { role, model, ...counts };
  const spends = ended.map(({ spend }) => spend);
  return {
    role,
    model,
    ...counts,
    firstTryRate: counts.firstTry / ended.length,
    meanAttempts: sum(ended, attemptNumber) / ended.length,
    perLanded: counts.landed > 0 ? dollarsOf(spends, counts.landed) : undefined,
  };
}

function authorsModel(run: Run, { agentId = '', candidates }: Task): string {
  const author = run.agents.get(agentId);
  if (author) return author.session?.model ?? `${author.provider} default`;
  return candidates && !candidates.choice ? 'no candidate chosen' : NO_AGENT;
}

export function scorecardsOf(run: Run): Scorecard[] {
  const started = outcomesOf(run).filter((outcome) => outcome.started);
  const keys = started.map(({ task }) => `${task.role}\n${authorsModel(run, task)}`);
  return [...new Set(keys)].map((key) => {
    const [role = '', model = ''] = key.split('\n');
    const own = started.filter((_, i) => keys[i] === key);
    return scorecard(role, model, own);
  });
}

export const FLOW_BANDS = ['done', 'dropped', 'checking', 'working', 'waiting'] as const;
type Band = (typeof FLOW_BANDS)[number];

const BAND: Record<Phase, Band> = {
  open: 'waiting',
  working: 'working',
  submitted: 'working',
  review: 'checking',
  held: 'checking',
  queued: 'checking',
  done: 'done',
  failed: 'dropped',
  skipped: 'dropped',
  cancelled: 'dropped',
};

/** The number of tasks in each band, after every change. */
export function flowOf({ phases }: History): ({ at: number } & Record<Band, number>)[] {
  const counts = { done: 0, dropped: 0, checking: 0, working: 0, waiting: 0 };
  const bands = new Map<string, Band>();
  const changes = phases.filter(({ candidateOf }) => !candidateOf);
  return changes.map(({ taskId, phase, workedOnBy, start }) => {
    const band = workedOnBy ? 'working' : BAND[phase];
    const before = bands.get(taskId);
    if (before) counts[before]--;
    counts[band]++;
    bands.set(taskId, band);
    return { at: start, ...counts };
  });
}

export function tokenCurve({ charges }: History): { at: number; tokens: number }[] {
  let tokens = 0;
  return charges.map((charge) => {
    tokens += charge.tokens;
    return { at: charge.at, tokens };
  });
}

/** Divides the elapsed time into equal slices, and gives for each agent the fraction of each that it spent in a turn. */
export function activityByAgent(run: Run, { turns }: History, now: number, slices: number): Map<string, number[]> {
  const width = Math.max(1, elapsedAt(run, now)) / slices;
  const heat = new Map(Array.from(run.agents.keys(), (id) => [id, Array<number>(slices).fill(0)]));
  for (const { agentId, start, end = now } of turns) {
    const row = heat.get(agentId) ?? [];
    const from = elapsedAt(run, start) / width;
    const to = elapsedAt(run, end) / width;
    for (let i = Math.floor(from); i < Math.min(to, slices); i++) {
      row[i] = (row[i] ?? 0) + Math.min(to, i + 1) - Math.max(from, i);
    }
  }
  return heat;
}

/** The number of messages for each sender and recipient, highest first. */
export function messageCounts(run: Run): { from: string; to: string; count: number }[] {
  const pairs = new Map<string, { from: string; to: string; count: number }>();
  for (const { from, to: receivers, withdrawn } of run.posts.values()) {
    for (const to of withdrawn ? [] : receivers) {
      pairs.set(`${from} ${to}`, { from, to, count: (pairs.get(`${from} ${to}`)?.count ?? 0) + 1 });
    }
  }
  return [...pairs.values()].sort((a, b) => b.count - a.count);
}
