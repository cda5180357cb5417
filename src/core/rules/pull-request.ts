import { DEVELOPER } from '../base/roles.ts';
import { oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { RedJob, Remark } from '../prompts/pull-request.ts';
import { redJobsPrompt, remarksPrompt } from '../prompts/pull-request.ts';
import type { PullRequest, Reply } from '../state/pull-request.ts';
import type { Run } from '../state/run.ts';
import { freeTaskId, isFinished, NEW_WORK, taskOf, tasksOf } from '../state/run.ts';
import { totalUsd, usd } from '../state/spend.ts';
import type { Task } from '../state/task.ts';
import { type BaseTip, beginSync } from './sync.ts';

// What a followed pull request adds to a finished run. The engine polls the forge, and asks here what follows.

/** The source under which agents see such a task quoted. */
const AUTHOR = 'the pull request';
const MAX_COMMENTS_A_TASK = 20;
const MAX_EARLIER = 3;

export interface Bounds {
  rounds: number;
  /** In US dollars. */
  budget: number;
}

export interface ReviewComment extends Remark {
  key: string;
  url: string;
  /** The same for all comments of one thread. */
  thread?: string;
  /** Whether the forge takes an answer in that thread. */
  takesReplies?: boolean;
}

/** What the forge has for the crew. `jobs` are the first of the red jobs, and `jobKeys` name all of them. */
export interface Feedback {
  jobs: RedJob[];
  jobKeys: string[];
  /** All comments of people, oldest first, and the keys of those that are to be acted on. */
  comments: ReviewComment[];
  commentKeys: string[];
}

/** True from the moment that a finished run gets new work until it is resumed. */
export const isReopened = (run: Run): boolean => run.mode === 'stopped' && run.reason === NEW_WORK;

/** True if a pull request that was asked for is to be written now. One that is open and followed is left to following. */
export function isDueNow(run: Run): boolean {
  const { isRequested = false, following, pull } = run.pullRequest ?? {};
  return isRequested && isFinished(run) && !(following && pull);
}

/** Ends following, and gives the run its own budget back unless a person has set another since. */
export function unfollow({ pullRequest, budget }: Run, trouble?: string): Event[] {
  if (!pullRequest?.following) return [];
  const { cap } = pullRequest;
  const restored: Event[] = cap?.limit === budget.limit ? [{ type: 'budget.set', limit: cap.before }] : [];
  return [{ type: 'pr.unfollowed', trouble }, ...restored];
}

/** A merge's first start is made by code, so one that code settles is no round. */
const isRound = ({ starts, merges, candidates }: Task) => candidates !== undefined || starts > (merges ? 1 : 0);

/** A task counts as a round once work on it has begun, whoever has it now. */
export const roundsUsed = (run: Run): number =>
  run.pullRequest?.tasks.filter((id) => isRound(taskOf(run, id))).length ?? 0;

function boundReached(run: Run, { spentBefore }: PullRequest, { rounds, budget }: Bounds): string | undefined {
  const spent = totalUsd(run.spend) - spentBefore;
  if (roundsUsed(run) >= rounds) return `its ${plural(rounds, 'round')} (forge.rounds)`;
  return spent >= budget ? `${usd(spent)} of its ${usd(budget)} (forge.budget)` : undefined;
}

/** The run's own budget holds the bound within a round too. Past it, the run waits for a person. */
function capBudget({ budget }: Run, { cap, spentBefore }: PullRequest, bounds: Bounds): Event[] {
  const limit = Math.ceil((spentBefore + bounds.budget) * 100) / 100;
  if (cap || (budget.limit !== null && budget.limit <= limit)) return [];
  return [
    { type: 'pr.capped', limit, before: budget.limit },
    { type: 'budget.set', limit },
  ];
}

/** Gives `work` if the bounds allow another round, and otherwise ends following. */
function withinBounds(run: Run, bounds: Bounds, work: Event[]): Event[] {
  const { pullRequest } = run;
  if (!pullRequest?.following || !isFinished(run) || work.length === 0) return [];
  const used = boundReached(run, pullRequest, bounds);
  if (!used) return [...work, ...capBudget(run, pullRequest, bounds)];
  return unfollow(run, `The pull request needs more work, but following has used ${used}. Follow it again for more.`);
}

function addTask(id: string, title: string, description: string, keys: string[], replies: Reply[] = []): Event[] {
  const task = { id, title, description, role: DEVELOPER, by: AUTHOR, priority: 0 };
  return [
    { type: 'task.declared', task: { ...task, dependsOn: [], files: [], acceptance: [] } },
    { type: 'pr.tasked', taskId: id, keys, replies },
  ];
}

function mendJobs(run: Run, { jobs, jobKeys }: Feedback): Event[] {
  if (jobs.length === 0) return [];
  const title = oneLine(`Mend CI: ${jobs.map(({ name }) => name).join(', ')}`, 72);
  return addTask(freeTaskId(run, 'ci'), title, redJobsPrompt(run.head, jobs, jobKeys.length - jobs.length), jobKeys);
}

/** One answer for each thread, and one for all other comments together. */
function repliesTo(comments: ReviewComment[], prefix: string): Reply[] {
  const replies = new Map<string | undefined, Reply>();
  for (const { url, takesReplies, ...comment } of comments) {
    const thread = takesReplies ? comment.thread : undefined;
    const reply = replies.get(thread) ?? { key: `${prefix}/${replies.size + 1}`, thread, urls: [] };
    replies.set(thread, { ...reply, urls: [...reply.urls, url] });
  }
  return [...replies.values()];
}

function mendComments(run: Run, { comments, commentKeys }: Feedback): Event[] {
  const taken = comments.filter(({ key }) => commentKeys.includes(key)).slice(0, MAX_COMMENTS_A_TASK);
  if (taken.length === 0) return [];
  const earlierThan = (comment: ReviewComment) =>
    comments
      .slice(0, comments.indexOf(comment))
      .filter((other) => other.thread !== undefined && other.thread === comment.thread && !taken.includes(other))
      .slice(-MAX_EARLIER);
  const id = freeTaskId(run, 'comments');
  return addTask(
    id,
    `Deal with ${plural(taken.length, 'review comment')}`,
    remarksPrompt(taken.map((remark) => ({ remark, earlier: earlierThan(remark) }))),
    taken.map(({ key }) => key),
    repliesTo(taken, `${run.id}/${id}`),
  );
}

/** Reopens the run with one task: for its red jobs if there are any, and otherwise for its comments. */
export function actOnFeedback(run: Run, feedback: Feedback, bounds: Bounds): Event[] {
  const task = feedback.jobs.length > 0 ? mendJobs(run, feedback) : mendComments(run, feedback);
  return withinBounds(run, bounds, task.length > 0 ? [{ type: 'run.stopped', reason: NEW_WORK }, ...task] : []);
}

/** Merges a commit from the forge into the run's branch, unless that has been tried. */
export function syncWithForge(run: Run, tip: BaseTip, bounds: Bounds): Event[] {
  if (tasksOf(run).some(({ merges }) => merges === tip.commit)) return [];
  const events = beginSync(run, tip);
  const counted = events.flatMap((event): Event[] =>
    event.type === 'task.declared' ? [{ type: 'pr.tasked', taskId: event.task.id, keys: [], replies: [] }] : [],
  );
  return withinBounds(run, bounds, [...events, ...counted]);
}
