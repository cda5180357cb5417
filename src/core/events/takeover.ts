import { z } from 'zod';
import { attemptNumber } from '../state/attempt.ts';
import { dropLocks } from '../state/lock.ts';
import { type Run, taskOf } from '../state/run.ts';
import { endTakeover, isTaken } from '../state/takeover.ts';
import type { Takeover } from '../state/task.ts';
import { defineEvent } from './define.ts';
import { moveTask } from './tasks.ts';

const taskId = z.string();

function updateTakeover(run: Run, id: string, changes: Partial<Takeover>): void {
  Object.assign(taskOf(run, id).takeover ?? {}, changes);
}

/** An agent that is answering a message may have the task's branch checked out too. */
function releaseEditors(run: Run, id: string): void {
  for (const agent of run.agents.values()) {
    if (agent.job?.editing?.taskId !== id) continue;
    if (agent.job.prepared) agent.unsaved = id;
    Object.assign(agent, { job: undefined, followUp: undefined, checkpoint: undefined });
  }
}

export const takeoverEvents = {
  /** The user takes the task from its agent, or out of its review or the queue, or asks for their folder again. */
  'takeover.begun': defineEvent({ taskId }, (run, { taskId, at }) => {
    const task = moveTask(run, taskId, 'open', at);
    releaseEditors(run, taskId);
    dropLocks(run, (lock) => lock.taskId === taskId);
    if (!isTaken(task)) {
      task.takeover = { step: 'preparing', from: task.agentId, attempt: 0, conflicts: [] };
      task.starts++;
    }
    updateTakeover(run, taskId, { step: 'preparing' });
    Object.assign(task, { agentId: undefined, paused: false });
    Object.assign(run.lead, { summedUp: false, summary: undefined });
  }),

  'takeover.prepared': defineEvent(
    { taskId, folder: z.string(), conflicts: z.array(z.string()), problem: z.string().optional() },
    (run, { taskId, folder, conflicts, problem }) => {
      const attempt = attemptNumber(taskOf(run, taskId));
      updateTakeover(run, taskId, { step: 'ready', folder, conflicts, problem, attempt });
    },
  ),

  'takeover.failed': defineEvent({ taskId, problem: z.string() }, (run, { taskId, problem }) =>
    updateTakeover(run, taskId, { step: 'broken', problem }),
  ),

  'takeover.submitted': defineEvent({ taskId }, (run, { taskId }) => {
    updateTakeover(run, taskId, { conflicts: [], problem: undefined });
  }),

  /** The user hands the task back. No agent starts before their folder has been saved. */
  'takeover.returning': defineEvent({ taskId }, (run, { taskId, at }) => {
    moveTask(run, taskId, 'open', at);
    updateTakeover(run, taskId, { step: 'returning' });
  }),

  'takeover.ended': defineEvent({ taskId }, (run, { taskId }) => {
    const task = taskOf(run, taskId);
    task.agentId = task.takeover?.from;
    updateTakeover(run, taskId, { isHandedBack: true });
    endTakeover(task);
  }),
};
