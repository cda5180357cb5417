import { z } from 'zod';
import { claim } from '../state/lock.ts';
import { agentOf, taskOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

const lockFields = { path: z.string(), holder: z.string() };

export const lockEvents = {
  'lock.taken': defineEvent({ ...lockFields, reason: z.string().optional() }, (run, { path, holder, reason, at }) => {
    const job = run.agents.get(holder)?.job;
    const taskId = job?.kind === 'work' ? job.taskId : undefined;
    run.locks.set(path, { path, holder, taskId, reason, at });
    claim(run, taskId, [path]);
    if (job?.awaitedPath === path) job.awaitedPath = undefined;
  }),

  /** An agent needs a path that somebody else has locked. Without `path`, it has been told that the lock is gone. */
  'lock.wanted': defineEvent({ agentId: z.string(), path: z.string().optional() }, (run, { agentId, path }) => {
    Object.assign(agentOf(run, agentId).job ?? {}, { awaitedPath: path });
  }),

  /** The changes of a task that ended without landing have been removed from the shared folder. */
  'task.evicted': defineEvent({ taskId: z.string() }, (run, { taskId }) => {
    taskOf(run, taskId).inSharedFolder = false;
  }),

  'lock.released': defineEvent({ ...lockFields, expired: z.boolean() }, (run, { path }) => void run.locks.delete(path)),
};
