import { z } from 'zod';
import { taskBranch } from '../base/branches.ts';
import { failureSchema } from '../base/outcomes.ts';
import type { Job } from '../state/agent.ts';
import { assign } from '../state/agent.ts';
import type { Submission } from '../state/attempt.ts';
import { currentAttempt, newAttempt, reviewRoundOf, submissionOf, unreadFocusOf, workOf } from '../state/attempt.ts';
import { queueHook, taskVariables } from '../state/hooks.ts';
import { dropLocks } from '../state/lock.ts';
import { resetExchanges } from '../state/post.ts';
import { leaveQueue } from '../state/queue.ts';
import { agentOf, type Run, taskOf } from '../state/run.ts';
import { noSpend } from '../state/spend.ts';
import type { Statement } from '../state/submission.ts';
import { feedbackSchema, statementSchema, userWordsIn, verdictSchema, workSchema } from '../state/submission.ts';
import { endTakeover } from '../state/takeover.ts';
import { isClosed, isInProgress, type Phase, type Task, type TaskSpec, taskSpecSchema } from '../state/task.ts';
import { defineEvent } from './define.ts';

const taskId = z.string();
const instructions = statementSchema.optional();

const nextBranch = (run: Run, taskId: string) => taskBranch(run.id, ++run.counters.branches, taskId);

export function addTask(run: Run, spec: TaskSpec, at: number): Task {
  const task: Task = {
    ...spec,
    branch: nextBranch(run, spec.id),
    phase: 'open',
    since: at,
    paused: false,
    archived: false,
    forced: false,
    attempts: [newAttempt('first')],
    unread: [],
    starts: 0,
    leadAsked: false,
    beforeReview: false,
    allowed: [],
    claimed: [],
    inSharedFolder: false,
    spend: noSpend(),
  };
  run.tasks.set(task.id, task);
  return task;
}

export function updateSubmission(task: Task, found: Partial<Submission>): void {
  Object.assign(submissionOf(task) ?? {}, found);
}

export function addInstructions(task: Task, given: Statement | undefined): void {
  if (!given) return;
  currentAttempt(task).instructions.push(given);
  task.unread.push(given);
}

/** A task that was told to start without its dependencies waits again, for all of them, once it is given one. */
function addDependencies(task: Task, dependsOn: readonly string[]): void {
  task.dependsOn = [...new Set([...task.dependsOn, ...dependsOn])];
  if (dependsOn.length > 0) task.forced = false;
}

/** Takes the task from its author and reviewers. Work that has not been committed is marked to be saved. */
function releaseAgents(run: Run, task: Task): void {
  for (const agent of run.agents.values()) {
    if (agent.job?.taskId !== task.id) continue;
    if (agent.job.kind === 'work' && agent.job.prepared && task.phase !== 'review') agent.unsaved = task.id;
    agent.job = undefined;
    agent.followUp = undefined;
    agent.checkpoint = undefined;
  }
}

/** Puts a task in another phase, and frees what it held in the old one: agents, its place in the queue, locks, timers. */
export function moveTask(run: Run, id: string, phase: Phase, at: number): Task {
  const task = taskOf(run, id);
  if (isInProgress(task) && !isInProgress({ ...task, phase })) releaseAgents(run, task);
  if (task.phase === 'queued') leaveQueue(run.queue, id);
  if (task.phase === 'done') run.missing = run.missing.filter((other) => other !== id);
  Object.assign(task, { phase, since: at, parked: undefined, leadAsked: false, beforeReview: false });
  if (!isClosed(task)) return task;
  endTakeover(task);
  dropLocks(run, (lock) => lock.taskId === id);
  for (const { timers } of run.agents.values()) {
    for (const timer of timers.values()) if (timer.taskId === id) timers.delete(timer.label);
  }
  return task;
}

export const taskEvents = {
  'task.declared': defineEvent({ task: taskSpecSchema }, (run, { task, at, seq }) => {
    if (run.hooks.at(-1)?.name !== 'after_plan') queueHook(run, 'after_plan', seq, run.head);
    addTask(run, task, at);
    run.lead.refusal = undefined;
  }),

  /** A task that has not started is replaced by this one. */
  'task.edited': defineEvent({ task: taskSpecSchema }, (run, { task: spec }) => {
    const task = taskOf(run, spec.id);
    if (spec.dependsOn.some((id) => !task.dependsOn.includes(id))) task.forced = false;
    Object.assign(task, spec, { cast: spec.cast });
  }),

  /** The task gets further dependencies. */
  'task.linked': defineEvent({ taskId, dependsOn: z.array(z.string()) }, (run, event) =>
    addDependencies(taskOf(run, event.taskId), event.dependsOn),
  ),

  /** An agent takes the task. With `savedCommit`, it has done the work already, and that commit holds it. */
  'task.started': defineEvent({ taskId, agentId: z.string(), savedCommit: z.string().optional() }, (run, event) => {
    const task = moveTask(run, event.taskId, 'working', event.at);
    task.agentId = event.agentId;
    task.starts++;
    if (task.candidate) task.candidate.startedAt ??= event.at;
    task.inSharedFolder = run.shared;
    resetExchanges(run, event.agentId);
    const job: Job = { id: event.seq, kind: 'work', taskId: task.id, commit: event.savedCommit ?? run.head };
    if (event.savedCommit) job.described = true;
    assign(agentOf(run, event.agentId), job);
    Object.assign(run.lead, { summedUp: false, summary: undefined, nudges: 0 });
  }),

  /** The author has called `complete_task`. Its folder is committed once its turn has ended. */
  'task.submitted': defineEvent(
    { taskId, summary: z.string(), output: z.string().optional(), commitMessage: z.string().optional() },
    (run, { taskId, at, summary, output, commitMessage }) => {
      const task = moveTask(run, taskId, 'submitted', at);
      resetExchanges(run, task.agentId);
      if (task.candidate) task.candidate.submittedAt = at;
      currentAttempt(task).submissions.push({ by: task.agentId, summary, output, commitMessage });
    },
  ),

  /** The submitted work has been committed, and a round of review begins. */
  'task.committed': defineEvent(
    { taskId, work: workSchema, reviewers: z.array(z.string()), focus: instructions },
    (run, event) => {
      const task = moveTask(run, event.taskId, 'review', event.at);
      updateSubmission(task, { work: event.work });
      const verdicts = new Map(event.reviewers.map((reviewerSpec) => [reviewerSpec, undefined]));
      currentAttempt(task).reviews.push({ focus: event.focus ?? unreadFocusOf(task), verdicts });
    },
  ),

  /** An agent starts a review. `seat` is the entry of `review.reviewers` that it fills. */
  'review.started': defineEvent(
    { taskId, agentId: z.string(), commit: z.string(), seat: z.string() },
    (run, { taskId, agentId, commit, seat: reviewerSpec, seq }) =>
      assign(agentOf(run, agentId), { id: seq, kind: 'review', taskId, commit, reviewerSpec }),
  ),

  /** A verdict is in. `role` is the entry of `review.reviewers` that it is for. */
  'review.submitted': defineEvent(
    { taskId, role: z.string(), review: verdictSchema },
    (run, { taskId, role, review, seq }) => {
      const task = taskOf(run, taskId);
      reviewRoundOf(task)?.verdicts.set(role, review);
      resetExchanges(run, review.by);
      const facts = { ...taskVariables(task), REVIEWER: review.by, VERDICT: review.verdict, FEEDBACK: review.feedback };
      queueHook(run, 'after_review', seq, workOf(task)?.commit ?? run.head, facts);
      const reviewer = run.agents.get(review.by);
      if (reviewer) Object.assign(reviewer, { job: undefined, followUp: undefined });
    },
  ),

  /** The lead has been asked whether the task may change nothing. */
  'task.questioned': defineEvent({ taskId }, (run, event) => {
    taskOf(run, event.taskId).leadAsked = true;
  }),

  /** The work waits for a person to allow it. */
  'task.held': defineEvent({ taskId }, (run, event) => moveTask(run, event.taskId, 'held', event.at)),

  /** The work joins the merge queue, or does so when it is resumed. Its guarded changes count as allowed from now on. */
  'task.queued': defineEvent({ taskId }, (run, event) => {
    const task = moveTask(run, event.taskId, 'queued', event.at);
    task.allowed = workOf(task)?.guarded.map((change) => change.key) ?? [];
    updateSubmission(task, { approved: true });
    if (!task.paused) run.queue.waiting.push(task.id);
  }),

  /** The task of a `sync` goes straight to the queue. Its first attempt is the merge alone, which needs no agent. */
  'sync.queued': defineEvent({ taskId, commit: z.string() }, (run, { taskId, commit, at }) => {
    const task = moveTask(run, taskId, 'queued', at);
    task.starts++;
    currentAttempt(task).submissions.push({ summary: '', work: { commit, base: commit, files: [], guarded: [] } });
    run.queue.waiting.push(taskId);
  }),

  /**
   * Landed tasks are no longer on the run's branch. They go to the front of the queue, since others may build on them.
   */
  'tasks.requeued': defineEvent({ taskIds: z.array(taskId) }, (run, { taskIds, at }) => {
    for (const id of taskIds) {
      const task = moveTask(run, id, 'queued', at);
      const work = workOf(task);
      if (work && task.commit) work.commit = task.commit;
      Object.assign(task, { commit: undefined, archived: false });
    }
    run.queue.waiting.unshift(...taskIds);
    Object.assign(run.lead, { summedUp: false, summary: undefined });
  }),

  /** The task's checks failed, but so do those of the run's branch. It waits in the queue until they pass. */
  'task.parked': defineEvent({ taskId, failure: failureSchema }, (run, event) => {
    taskOf(run, event.taskId).parked = event.failure;
    run.queue.triedTogether = false;
    run.queue.suspects = undefined;
  }),

  /** The work is sent back to its author, which starts a new attempt. */
  'task.returned': defineEvent({ taskId, feedback: feedbackSchema }, (run, event) => {
    const task = moveTask(run, event.taskId, 'open', event.at);
    currentAttempt(task).feedback = event.feedback;
    task.attempts.push(newAttempt('sent_back'));
    const words = userWordsIn(event.feedback);
    if (words) task.unread.push(words);
  }),

  /** The attempt that has just begun goes to a new agent, on the next model of the role's ladder. */
  'task.escalated': defineEvent({ taskId, model: z.string(), why: z.string() }, (run, { taskId, model, why }) => {
    const task = taskOf(run, taskId);
    task.escalations = [...(task.escalations ?? []), { attempt: task.attempts.length, model, why }];
    task.agentId = undefined;
  }),

  /** The task is done. Without `commit`, it changed nothing. */
  'task.landed': defineEvent({ taskId, commit: z.string().optional() }, (run, event) => {
    const task = Object.assign(moveTask(run, event.taskId, 'done', event.at), {
      commit: event.commit,
      paused: false,
      claimed: [],
      inSharedFolder: false,
    });
    if (event.commit) queueHook(run, 'after_land', event.seq, event.commit, taskVariables(task));
  }),

  'task.closed': defineEvent(
    { taskId, as: z.enum(['failed', 'skipped', 'cancelled']), reason: z.string(), feedback: feedbackSchema.optional() },
    (run, { taskId, as, at, reason, feedback }) => {
      const task = moveTask(run, taskId, as, at);
      Object.assign(task, { reason, paused: false });
      if (feedback) currentAttempt(task).feedback = feedback;
    },
  ),

  /** A closed or parked task gets a new attempt and its limit of attempts starts again. One that had landed gets a new branch. */
  'task.retried': defineEvent({ taskId, instructions }, (run, event) => {
    const { phase, parked } = taskOf(run, event.taskId);
    const task = moveTask(run, event.taskId, 'open', event.at);
    if (parked) currentAttempt(task).feedback = { kind: 'failure', failure: parked };
    if (phase === 'done' && task.commit) task.earlierCommits = [...(task.earlierCommits ?? []), task.commit];
    if (phase === 'done') Object.assign(task, { branch: nextBranch(run, task.id), commit: undefined });
    if (task.starts > 0) {
      task.attempts.push({ ...newAttempt(phase === 'done' ? 'reopened' : 'retried'), instructions: [...task.unread] });
    }
    addInstructions(task, event.instructions);
    Object.assign(task, { reason: undefined, paused: false, archived: false });
  }),

  /** A task that is being written or reviewed is open again. One that waits for a person or the queue keeps its phase. */
  'task.paused': defineEvent({ taskId }, (run, event) => {
    const task = taskOf(run, event.taskId);
    task.paused = true;
    if (task.phase === 'queued') leaveQueue(run.queue, task.id);
    if (isInProgress(task)) moveTask(run, task.id, 'open', event.at);
  }),

  'task.resumed': defineEvent({ taskId, instructions }, (run, event) => {
    const task = taskOf(run, event.taskId);
    task.paused = false;
    addInstructions(task, event.instructions);
    if (task.phase === 'queued') run.queue.waiting.push(task.id);
  }),

  /** Somebody has further instructions for the task's author. With `read`, the author has had them as a message. */
  'task.instructed': defineEvent(
    { taskId, instructions: statementSchema, read: z.boolean().optional() },
    (run, { taskId, instructions, read }) => {
      const task = taskOf(run, taskId);
      if (read) currentAttempt(task).instructions.push(instructions);
      else addInstructions(task, instructions);
    },
  ),
  /** The task has ended before its author read the latest instructions. */
  'instructions.missed': defineEvent({ taskId }, (run, event) => {
    taskOf(run, event.taskId).unread = [];
  }),
  /** The task has ended before a reviewer was told what to look at. */
  'focus.missed': defineEvent({ taskId }, (run, event) => {
    const round = reviewRoundOf(taskOf(run, event.taskId));
    if (round) round.focus = undefined;
  }),
  'task.archived': defineEvent({ taskId, archived: z.boolean() }, (run, event) => {
    taskOf(run, event.taskId).archived = event.archived;
  }),

  /** The task may start without waiting for its dependencies. */
  'task.forced': defineEvent({ taskId, instructions }, (run, event) => {
    const task = taskOf(run, event.taskId);
    task.forced = true;
    addInstructions(task, event.instructions);
  }),

  /** The author stops working on the task, which waits for these further tasks, if any. That uses no attempt. */
  'task.deferred': defineEvent({ taskId, dependsOn: z.array(z.string()) }, (run, event) => {
    const task = moveTask(run, event.taskId, 'open', event.at);
    addDependencies(task, event.dependsOn);
    dropLocks(run, (lock) => lock.taskId === task.id);
  }),

  /** The task is given to a particular agent, and taken from any that was working on it. */
  'task.assigned': defineEvent({ taskId, agentId: z.string(), by: z.string(), instructions }, (run, event) => {
    const task = taskOf(run, event.taskId);
    if (isInProgress(task)) moveTask(run, task.id, 'open', event.at);
    dropLocks(run, (lock) => lock.taskId === task.id);
    Object.assign(task, { agentId: event.agentId, delegatedBy: event.by });
    addInstructions(task, event.instructions);
  }),
};
