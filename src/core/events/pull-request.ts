import { z } from 'zod';
import type { PullRequest } from '../state/pull-request.ts';
import { ciStatusSchema, destinationSchema, issueSchema, pullSchema, replySchema } from '../state/pull-request.ts';
import { isFinished, type Run } from '../state/run.ts';
import { totalUsd } from '../state/spend.ts';
import { defineEvent } from './define.ts';

function stateOf(run: Run): PullRequest {
  run.pullRequest ??= {
    destination: {},
    keepsDraft: false,
    isRequested: false,
    atEnd: false,
    following: false,
    ci: 'none',
    seen: [],
    owed: [],
    foreign: [],
    tasks: [],
    spentBefore: 0,
  };
  return run.pullRequest;
}

const update = (run: Run, changes: Partial<PullRequest>) => void Object.assign(stateOf(run), changes);

function settle(run: Run, changes: Partial<PullRequest>): void {
  const atEnd = stateOf(run).atEnd && !isFinished(run);
  update(run, { ...changes, atEnd, isRequested: atEnd });
}

export const pullRequestEvents = {
  /** The run's request is this issue. */
  'issue.read': defineEvent({ issue: issueSchema }, (run, { issue }) => {
    run.issue = issue;
  }),

  /** The user has asked for a pull request. Nothing is pushed without this event. */
  'pr.requested': defineEvent(
    { destination: destinationSchema, draft: z.boolean(), atEnd: z.boolean().optional() },
    (run, { destination, draft, atEnd = stateOf(run).atEnd }) =>
      update(run, { destination, keepsDraft: draft, isRequested: true, atEnd, trouble: undefined }),
  ),

  /** The user no longer wants the pull request, which has not been opened. */
  'pr.withdrawn': defineEvent({}, (run) => {
    run.pullRequest = undefined;
  }),

  'pr.pushed': defineEvent({ commit: z.string(), remote: z.string() }, (run, { commit }) =>
    update(run, { pushed: commit, ci: 'none' }),
  ),

  /** The pull request has been opened, or its text brought up to date. */
  'pr.written': defineEvent(
    { pull: pullSchema, digest: z.string(), draft: z.boolean(), opened: z.boolean() },
    (run, { pull, digest, draft }) => settle(run, { pull, lastWritten: { digest, draft }, trouble: undefined }),
  ),

  /** Something about the pull request has changed on the forge. */
  'pr.observed': defineEvent({ pull: pullSchema }, (run, { pull }) => update(run, { pull })),

  'pr.checked': defineEvent({ ci: ciStatusSchema }, (run, { ci }) => update(run, { ci })),

  /** Somebody else has pushed this commit to the pull request's branch. */
  'pr.diverged': defineEvent({ commit: z.string() }, (run, { commit }) => void stateOf(run).foreign.push(commit)),

  /** The bounds on rounds and cost count from here. */
  'pr.followed': defineEvent({}, (run) =>
    update(run, { following: true, tasks: [], spentBefore: totalUsd(run.spend), trouble: undefined }),
  ),

  /** `trouble` says why following gave up. It is absent if the user ended it, or the pull request did. */
  'pr.unfollowed': defineEvent({ trouble: z.string().optional() }, (run, { trouble }) =>
    update(run, { following: false, cap: undefined, trouble }),
  ),

  'pr.capped': defineEvent({ limit: z.number(), before: z.number().nullable() }, (run, { limit, before }) =>
    update(run, { cap: { limit, before } }),
  ),

  /** The task deals with the comments or red jobs that have these keys. */
  'pr.tasked': defineEvent(
    { taskId: z.string(), keys: z.array(z.string()), replies: z.array(replySchema) },
    (run, { taskId, keys, replies }) => {
      const { tasks, seen, owed } = stateOf(run);
      tasks.push(taskId);
      seen.push(...keys);
      owed.push(...replies.map((reply) => ({ ...reply, taskId })));
    },
  ),

  /** These comments are not obeyed, since their author is not known to have write access. */
  'pr.ignored': defineEvent({ author: z.string(), keys: z.array(z.string()) }, (run, { keys }) => {
    stateOf(run).seen.push(...keys);
  }),

  'pr.answered': defineEvent({ key: z.string(), taskId: z.string() }, (run, { key }) =>
    update(run, { owed: stateOf(run).owed.filter((reply) => reply.key !== key) }),
  ),

  /** The forge can't be reached for now, or without `trouble`, can be again. */
  'pr.delayed': defineEvent({ trouble: z.string().optional() }, (run, { trouble }) => update(run, { trouble })),

  /**
   * Pushing or writing was refused. It is not tried again until the user asks. `keepsDraft` puts back what the refused
   * request had changed.
   */
  'pr.failed': defineEvent(
    { trouble: z.string(), keepsDraft: z.boolean().optional() },
    (run, { trouble, keepsDraft = stateOf(run).keepsDraft }) => settle(run, { trouble, keepsDraft }),
  ),
};
