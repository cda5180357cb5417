import { attemptNumber } from '../core/state/attempt.ts';
import { type Run, tasksOf } from '../core/state/run.ts';
import type { Phase } from '../core/state/task.ts';
import { type History, PURPOSES, type Purpose } from './history.ts';

// Computes the statistics about a run that pages, the pane and notices show, so that they all agree.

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
  /** The total length of all turns. */
  agentMs: number;
  purposes: (Dollars & { purpose: Purpose; ms: number })[];
}

export function timeAndCostOf(run: Run, { turns, charges }: History, now: number): TimeAndCost {
  const purposes = PURPOSES.map((purpose) => ({
    purpose,
    ms: sum(turns, (turn) => (turn.purpose === purpose ? (turn.end ?? now) - turn.start : 0)),
    ...dollarsOf(charges.filter((charge) => charge.purpose === purpose)),
  }));
  return { elapsedMs: now - run.startedAt, agentMs: sum(purposes, ({ ms }) => ms), purposes };
}

/** How well one role did with one model. */
export interface Scorecard {
  role: string;
  model: string;
  /** The number of tasks that have landed or failed. */
  tasks: number;
  landed: number;
  firstTryRate: number;
  meanAttempts: number;
  /** The cost per landed task, including reviews and failed tasks. It is absent until one has landed. */
  perLanded?: Dollars;
}

export function scorecardsOf(run: Run): Scorecard[] {
  const ended = tasksOf(run).filter(({ phase }) => phase === 'done' || phase === 'failed');
  const keys = ended.map(({ role, agentId = '' }) => {
    const author = run.agents.get(agentId);
    return [role, author?.session?.model ?? `${author?.provider ?? run.provider} default`].join('\n');
  });
  return [...new Set(keys)].map((key) => {
    const [role = '', model = ''] = key.split('\n');
    const tasks = ended.filter((_, i) => keys[i] === key);
    const landed = tasks.filter(({ phase }) => phase === 'done');
    return {
      role,
      model,
      tasks: tasks.length,
      landed: landed.length,
      firstTryRate: landed.filter((task) => attemptNumber(task) === 1).length / tasks.length,
      meanAttempts: sum(tasks, attemptNumber) / tasks.length,
      perLanded:
        landed.length > 0
          ? dollarsOf(
              tasks.map(({ spend }) => spend),
              landed.length,
            )
          : undefined,
    };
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
  return phases.map(({ taskId, phase, start }) => {
    const before = bands.get(taskId);
    if (before) counts[before]--;
    counts[BAND[phase]]++;
    bands.set(taskId, BAND[phase]);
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

/** Divides the run into equal slices of time, and gives for each agent the fraction of each that it spent in a turn. */
export function activityByAgent(run: Run, { turns }: History, now: number, slices: number): Map<string, number[]> {
  const width = Math.max(1, now - run.startedAt) / slices;
  const heat = new Map(Array.from(run.agents.keys(), (id) => [id, Array<number>(slices).fill(0)]));
  for (const { agentId, start, end = now } of turns) {
    const row = heat.get(agentId) ?? [];
    const from = (start - run.startedAt) / width;
    const to = (end - run.startedAt) / width;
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
