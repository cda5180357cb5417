import { clock } from '../core/base/text.ts';
import { money } from '../core/state/spend.ts';
import type { ReviewSample, Samples, TaskSample } from './stats-samples.ts';

/** With fewer cases than this, a share is given only as a count. */
const MIN_SAMPLE = 20;

/** `count` of `of` cases. `interval` is the 95% Wilson interval of the share, and is absent if the cases are too few. */
export interface Share {
  count: number;
  of: number;
  interval?: [low: number, high: number];
}

export interface AuthorStats {
  role: string;
  model: string;
  /** Of the tasks that have landed or failed. */
  landed: Share;
  landedFirstAttempt: Share;
  escalated: Share;
  changedTests: Share;
  /** Of the reviews of its work, those that asked for changes. */
  reviewFindings: Share;
  /** The totals of all its tasks, failed ones too, divided by the number that landed. Absent until one has. */
  perLanded?: { attempts: number; usd: number; isEstimate: boolean; ms: number };
}

export interface ReviewerStats {
  role: string;
  model: string;
  requestedChanges: Share;
}

/** The rows are in the order of their names, which is no ranking. */
export interface Stats {
  runs: number;
  /** The runs that are left out because their journal is damaged. */
  unreadable: number;
  authors: AuthorStats[];
  reviewers: ReviewerStats[];
}

function shareOf(count: number, of: number): Share {
  if (of < MIN_SAMPLE) return { count, of };
  const z = 1.96;
  const middle = (count + z ** 2 / 2) / (of + z ** 2);
  const half = (z / (of + z ** 2)) * Math.sqrt((count * (of - count)) / of + z ** 2 / 4);
  return { count, of, interval: [Math.max(0, middle - half), Math.min(1, middle + half)] };
}

function authorStats(tasks: TaskSample[]): Omit<AuthorStats, 'role' | 'model'> {
  const total = (figure: (task: TaskSample) => number | boolean) =>
    tasks.reduce((sum, task) => sum + Number(figure(task)), 0);
  const share = (holds: (task: TaskSample) => boolean) => shareOf(total(holds), tasks.length);
  const landed = total((task) => task.landed);
  const perLanded = {
    attempts: total(({ attempts }) => attempts) / landed,
    usd: total(({ usd }) => usd) / landed,
    isEstimate: tasks.some(({ isEstimate }) => isEstimate),
    ms: total(({ ms }) => ms) / landed,
  };
  return {
    landed: share((task) => task.landed),
    landedFirstAttempt: share((task) => task.landed && task.attempts === 1),
    escalated: share((task) => task.escalated),
    changedTests: share((task) => task.changedTests),
    reviewFindings: shareOf(
      total((task) => task.changesRequested),
      total((task) => task.reviews),
    ),
    perLanded: landed > 0 ? perLanded : undefined,
  };
}

const reviewerStats = (reviews: ReviewSample[]) => ({
  requestedChanges: shareOf(reviews.filter(({ requestsChanges }) => requestsChanges).length, reviews.length),
});

function byRoleAndModel<Sample extends { role: string; model: string }, Figures>(
  samples: Sample[],
  figuresOf: (group: Sample[]) => Figures,
) {
  const groups = new Map<string, { role: string; model: string; members: Sample[] }>();
  for (const sample of samples) {
    const { role, model } = sample;
    const group = groups.get(`${role} ${model}`) ?? { role, model, members: [] };
    group.members.push(sample);
    groups.set(`${role} ${model}`, group);
  }
  return [...groups]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([, { role, model, members }]) => ({ role, model, ...figuresOf(members) }));
}

export const statsOf = (runs: Samples[], unreadable: number): Stats => ({
  runs: runs.length,
  unreadable,
  authors: byRoleAndModel(
    runs.flatMap(({ tasks }) => tasks),
    authorStats,
  ),
  reviewers: byRoleAndModel(
    runs.flatMap(({ reviews }) => reviews),
    reviewerStats,
  ),
});

function describeShare({ count, of, interval }: Share): string {
  if (of === 0) return '–';
  const range = interval?.map((share) => Math.round(share * 100)).join('–');
  return `${count} of ${of}${range ? ` (${range}%)` : ''}`;
}

function describeCost({ perLanded }: AuthorStats): string {
  if (!perLanded) return '–';
  const { usd, isEstimate } = perLanded;
  return money(isEstimate ? { costUsd: 0, estimatedUsd: usd } : { costUsd: usd, estimatedUsd: 0 }) ?? 'unknown';
}

export interface StatsTable {
  title: string;
  headings: string[];
  rows: string[][];
}

/** The figures as the terminal and the app show them. Tables with no row are left out. */
export function statsTables({ authors, reviewers }: Stats): StatsTable[] {
  const authorTable = (title: string, cells: Record<string, (row: AuthorStats) => string>): StatsTable => ({
    title,
    headings: ['Role', 'Model', ...Object.keys(cells)],
    rows: authors.map((row) => [row.role, row.model, ...Object.values(cells).map((cell) => cell(row))]),
  });
  const tables = [
    authorTable('Tasks', {
      Landed: (row) => describeShare(row.landed),
      'At first attempt': (row) => describeShare(row.landedFirstAttempt),
      'Moved up a ladder': (row) => describeShare(row.escalated),
    }),
    authorTable('For each landed task', {
      Sample: (row) => String(row.landed.count),
      Attempts: (row) => row.perLanded?.attempts.toFixed(1) ?? '–',
      Cost: describeCost,
      Time: (row) => (row.perLanded ? clock(row.perLanded.ms) : '–'),
    }),
    authorTable('Findings', {
      'Tasks that changed tests': (row) => describeShare(row.changedTests),
      'Reviews that asked for changes': (row) => describeShare(row.reviewFindings),
    }),
    {
      title: 'Reviewers',
      headings: ['Role', 'Model', 'Asked for changes'],
      rows: reviewers.map(({ role, model, requestedChanges }) => [role, model, describeShare(requestedChanges)]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

export const NO_STATS = 'No task that has landed or failed is on record.';

export const STATS_CAVEAT =
  `This is no ranking: the models had different tasks. From ${MIN_SAMPLE} cases on, a share has its 95% interval, and ` +
  'two whose intervals overlap may not differ. A task counts for the model that began it, and the figures for each ' +
  'landed task include its reviews and the tasks that failed.';
