import { stripVTControlCharacters } from 'node:util';
import { isBlank } from '../../core/base/text.ts';
import type { Event } from '../../core/events/event.ts';
import type { Feedback, ReviewComment } from '../../core/rules/pull-request.ts';
import { actOnFeedback, syncWithForge, unfollow } from '../../core/rules/pull-request.ts';
import type { CiStatus } from '../../core/state/pull-request.ts';
import { isFinished, type Run } from '../../core/state/run.ts';
import { type Comment, ForgeError, type Job, type Pull, unless } from '../../forge/forge.ts';
import { writeAccess } from '../../forge/issues.ts';
import { answerKeyIn, answerText } from '../../views/pull-request-text.ts';
import { refreshHead } from '../refresh.ts';
import { isOutOfDate, observe, publicReport, publish } from './publish.ts';
import { Diverged, fetchTip, pushCommit } from './push.ts';
import type { ForgeSession } from './session.ts';

const MAX_LOGS = 5;
/** How much of a failed job's log the task that mends it is given. */
const EXCERPT_CHARS = 6000;

/** GitHub and Gitea start each line of a log with its time. */
const TIME_STAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm;

function endOfLog(log: string): string {
  const text = stripVTControlCharacters(log).replace(TIME_STAMP, '').replace(/\r\n?/g, '\n');
  // On GitHub the clean-up steps follow the last error, and may be longer than what is kept.
  const lastError = text.lastIndexOf('##[error]');
  const end = lastError < 0 ? text : text.slice(0, lastError + 500);
  return end.trim().slice(-EXCERPT_CHARS) || 'The forge has no log of this job.';
}

function statusOf(jobs: Job[]): CiStatus {
  const worst = (['red', 'pending', 'green'] as const).find((status) => jobs.some((job) => job.status === status));
  return worst ?? 'none';
}

async function readJobs(session: ForgeSession, pull: Pull, commit: string): Promise<Job[]> {
  const jobs = await session.forge.jobs(session.target.repository.path, pull, commit);
  const ci = statusOf(jobs);
  if (ci !== session.run().pullRequest?.ci) session.record({ type: 'pr.checked', ci });
  return jobs;
}

/** Posts the replies to comments that have been dealt with, except those that the forge has already. */
async function postReplies(session: ForgeSession, pull: Pull, posted: (string | undefined)[]): Promise<void> {
  const { forge, target } = session;
  const run = session.run();
  for (const { key, taskId, thread, urls } of run.pullRequest?.owed ?? []) {
    const task = publicReport(session, run).tasks.find(({ id }) => id === taskId);
    if (task && !posted.includes(key)) {
      const post = (inThread?: string) =>
        forge
          .comment(target.repository.path, pull, answerText(key, task, inThread ? [] : urls), inThread)
          .then(() => true);
      // The thread may have been deleted since.
      const isPosted = thread !== undefined && (await post(thread).catch(unless('missing')));
      if (!isPosted) await post();
    }
    session.record({ type: 'pr.answered', key, taskId });
  }
}

/** Finds the new comments that are to be obeyed, and records those that are not. `user` may always be obeyed. */
async function triageComments(session: ForgeSession, all: Comment[], user: string) {
  const mayWrite = writeAccess(session.forge, session.target.repository.path);
  const seen = new Set(session.run().pullRequest?.seen);
  const isOpenAndUnseen = ({ key, resolved }: Comment) => !seen.has(key) && !resolved;
  const threads = new Set(all.filter(isOpenAndUnseen).map(({ thread }) => thread));
  const comments: ReviewComment[] = [];
  const commentKeys: string[] = [];
  const ignored = new Map<string, string[]>();
  for (const comment of all.filter((each) => isOpenAndUnseen(each) || (each.thread && threads.has(each.thread)))) {
    const { key, author } = comment;
    const isObeyed = author === user || (await mayWrite(comment));
    comments.push({ ...comment, mayWrite: isObeyed });
    if (isOpenAndUnseen(comment) && isObeyed) commentKeys.push(key);
    else if (isOpenAndUnseen(comment)) ignored.set(author, [...(ignored.get(author) ?? []), key]);
  }
  session.record(...Array.from(ignored, ([author, keys]): Event => ({ type: 'pr.ignored', author, keys })));
  return { comments, commentKeys };
}

async function gatherFeedback(session: ForgeSession, pull: Pull, commit: string, user: string): Promise<Feedback> {
  const all = await session.forge.comments(session.target.repository.path, pull);
  // Anybody can copy a marker, so it counts only in a comment from the token's own account.
  const ownKey = ({ author, text }: Comment) => (author === user ? answerKeyIn(text) : undefined);
  await postReplies(session, pull, all.map(ownKey));
  const ofPeople = all.filter((comment) => !isBlank(comment.text) && !answerKeyIn(comment.text));
  const comments = await triageComments(session, ofPeople, user);

  const keyOf = ({ name }: Job) => `job-${commit}-${name}`;
  const jobs = await readJobs(session, pull, commit);
  const seen = session.run().pullRequest?.seen ?? [];
  const red = jobs.filter((job) => job.status === 'red' && !seen.includes(keyOf(job)));
  const logs = red.slice(0, MAX_LOGS).map(async ({ name, log }) => ({ name, log: endOfLog(await log()) }));
  // A masked key would not be found among those that were seen, and its job would become a task again.
  return { ...session.secrets.maskData({ ...comments, jobs: await Promise.all(logs) }), jobKeys: red.map(keyOf) };
}

/** Records new work that was worked out for `commit`, unless the run has moved on meanwhile. True if there was any. */
function addWork(session: ForgeSession, commit: string, decide: (run: Run) => Event[]): boolean {
  const run = session.run();
  const events = run.head === commit ? decide(run) : [];
  session.record(...events);
  return events.length > 0;
}

/** Brings the forge up to date. Returns false if somebody else's commits have to be merged first. */
async function catchUp(session: ForgeSession, pull: Pull, commit: string): Promise<boolean> {
  try {
    if (isOutOfDate(session)) await publish(session);
    else if (pull.head !== commit) await pushCommit(session, commit);
    return true;
  } catch (error) {
    if (!(error instanceof Diverged)) throw error;
    const tip = { name: "the pull request's new commits", commit: error.commit };
    if (addWork(session, commit, (run) => syncWithForge(run, tip, session.config))) return false;
    if (isFinished(session.run())) throw new ForgeError('refused', error.message);
    return false;
  }
}

async function syncBase(session: ForgeSession, { base }: Pull, commit: string): Promise<void> {
  const { forge, git, target, config } = session;
  const known = await forge.branchTip(target.repository.path, base);
  if (!known) return;
  const tip = await fetchTip(session, 'base', base, known);
  // A base that holds the run's work means that the pull request is being merged.
  if ((await git.contains(commit, tip)) || (await git.contains(tip, commit))) return;
  addWork(session, commit, (run) => syncWithForge(run, { name: base, commit: tip }, config));
}

/**
 * Looks at a followed pull request once. While the crew works, it only notes what it sees. Once the run has finished,
 * it pushes, answers, and adds one task at most.
 */
export async function poll(session: ForgeSession, user: string): Promise<void> {
  const { id, pullRequest } = session.run();
  if (!pullRequest?.pull) return;
  const pull = await session.forge.pull(session.target.repository.path, pullRequest.pull.number);
  observe(session, pull);
  if (pull.state !== 'open') return session.record(...unfollow(session.run()));
  await refreshHead(session.runs, id);
  const run = session.run();
  const { head: commit } = run;
  if (!isFinished(run)) {
    if (pullRequest.pushed) await readJobs(session, pull, pullRequest.pushed);
    return;
  }
  if (!(await catchUp(session, pull, commit))) return;
  const feedback = await gatherFeedback(session, pull, commit, user);
  if (!addWork(session, commit, (now) => actOnFeedback(now, feedback, session.config)))
    await syncBase(session, pull, commit);
}
