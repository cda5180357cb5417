import { z } from 'zod';
import { listed } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { handBack, submitForUser, takeOver } from '../rules/takeover.ts';
import { isUndecided } from '../state/candidates.ts';
import { unmetNeeds } from '../state/graph.ts';
import type { Run } from '../state/run.ts';
import { awaitsUser, isTaken, isWithUser } from '../state/takeover.ts';
import { isClosed, type Task } from '../state/task.ts';
import { type Call, command, done, idField, prose, refuse } from './command.ts';
import { movableTask } from './task-command.ts';

/** Why the user can't take this task over now, if they can't. */
export function whyNotTakeable(run: Run, task: Task): string | undefined {
  if (run.shared) {
    return 'The agents of this run share one folder, so no task has a worktree to take. Pause the task, and edit that folder.';
  }
  if (task.phase === 'done') return `${task.id} has landed. Reopen it first, with the command reopen_task.`;
  if (isUndecided(task)) return `Several agents are trying ${task.id}. Pick one of its candidates first.`;
  if (run.planReview) return 'The plan waits for your review. Approve it first.';
  const needs = !isTaken(task) && (task.phase === 'open' || isClosed(task)) ? unmetNeeds(run, task) : [];
  if (needs.length === 0) return undefined;
  return `${task.id} needs ${listed(needs)} first. The command force_ready sets that aside.`;
}

function takenTask(run: Run, id: string): Task {
  const task = movableTask(run, id);
  if (!isTaken(task) || task.takeover?.step === 'returning') refuse(`You don't have ${id}. Take it over first.`);
  return task;
}

const CHANGES_AUTHOR: readonly Event['type'][] = ['task.assigned', 'task.paused', 'task.forced', 'task.linked'];

/** Refuses any command that would take a task from the user. Only they may drop it. */
export function protectTakenTasks({ run, agent }: Call, events: Event[]): void {
  for (const event of events) {
    const takesAway = CHANGES_AUTHOR.includes(event.type) || (agent && event.type === 'task.closed');
    const task = takesAway && 'taskId' in event ? run.tasks.get(event.taskId ?? '') : undefined;
    if (!task || !isTaken(task)) continue;
    refuse(
      agent
        ? `The user has taken ${task.id} over. Leave it to them.`
        : `You have taken ${task.id} over. Submit it, or hand it back first.`,
    );
  }
}

export const takeoverCommands = [
  command({
    name: 'take_task',
    description: "Stops a task's agent, saves its work, and gives you a worktree on the task's branch.",
    who: 'user',
    reopens: true,
    fields: { taskId: idField },
    decide({ taskId }, { run }) {
      const task = movableTask(run, taskId);
      const reason = whyNotTakeable(run, task);
      return reason ? refuse(reason) : done(`${taskId} is yours.`, ...takeOver(run, task));
    },
  }),

  command({
    name: 'submit_task',
    description: 'Sends your work on a task that you took over through the hooks, checks, reviews and queue.',
    who: 'user',
    fields: {
      taskId: idField,
      summary: prose.optional().describe("For the reviewers and the commit. By default the last submission's"),
      commitMessage: z.string().trim().min(1).max(8000).optional().describe('Only if the repository demands a form'),
    },
    decide({ taskId, ...words }, { run }) {
      const task = takenTask(run, taskId);
      if (!isWithUser(task)) refuse(`${taskId} has been submitted already. To change it, take it again.`);
      if (!awaitsUser(task)) refuse(`Your folder for ${taskId} is not ready. Take it again first.`);
      return done(`${taskId} is submitted.`, ...submitForUser(run, task, words));
    },
  }),

  command({
    name: 'hand_back_task',
    description: 'Gives a task that you took over back to an agent, with your changes.',
    who: 'user',
    fields: { taskId: idField, instructions: prose.optional() },
    decide: ({ taskId, instructions }, { run }) =>
      done(
        `${taskId} goes back to an agent, with your changes.`,
        ...handBack(run, takenTask(run, taskId), instructions),
      ),
  }),
];
