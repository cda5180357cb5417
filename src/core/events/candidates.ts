import { z } from 'zod';
import { currentAttempt, instructionsOf } from '../state/attempt.ts';
import { candidatesOf, choiceSchema, comparisonSchema } from '../state/candidates.ts';
import { type Run, taskOf } from '../state/run.ts';
import { feedbackSchema } from '../state/submission.ts';
import { type Task, taskSpecSchema } from '../state/task.ts';
import { defineEvent } from './define.ts';
import { addInstructions, addTask, moveTask } from './tasks.ts';

const taskId = z.string();

function takeOverWork(run: Run, task: Task, winner: Task, at: number): void {
  const { branch, agentId, starts, claimed, unread, attempts } = winner;
  // The candidate keeps its own attempts as they are, for the record.
  const copies = attempts.map((attempt) => ({
    ...attempt,
    instructions: [...attempt.instructions],
    submissions: attempt.submissions.map((submission) => ({ ...submission })),
    reviews: attempt.reviews.map((round) => ({ ...round, verdicts: new Map(round.verdicts) })),
    testAcceptances: [],
  }));
  Object.assign(task, { branch, agentId, starts, claimed: [...claimed], unread: [...unread], attempts: copies });
  moveTask(run, task.id, 'review', at);
}

export const candidateEvents = {
  /** Several agents are to try the task apart. Each candidate may have a model of its own. */
  'candidates.started': defineEvent(
    { taskId, candidates: z.array(z.object({ id: taskId, cast: z.string().optional() })) },
    (run, { taskId, candidates, at }) => {
      const task = taskOf(run, taskId);
      task.candidates = { ids: candidates.map(({ id }) => id), ended: false };
      for (const { id, cast } of candidates) {
        const candidate = addTask(run, { ...taskSpecSchema.parse(task), id, cast }, at);
        Object.assign(candidate, { forced: true, candidate: { of: taskId } });
        for (const instructions of instructionsOf(task)) addInstructions(candidate, instructions);
      }
      task.unread = [];
    },
  ),

  /** The task's unread instructions go to each candidate that has not failed. */
  'candidates.instructed': defineEvent({ taskId }, (run, event) => {
    const task = taskOf(run, event.taskId);
    const living = candidatesOf(run, task).filter(({ phase }) => phase !== 'failed');
    for (const instructions of task.unread.splice(0)) for (const each of living) addInstructions(each, instructions);
  }),

  /** A candidate waits for the choice. `feedback` is what it would have been sent back with. */
  'candidate.held': defineEvent({ taskId, feedback: feedbackSchema.optional() }, (run, { taskId, feedback, at }) => {
    currentAttempt(moveTask(run, taskId, 'held', at)).feedback = feedback;
  }),

  'candidates.compared': defineEvent({ taskId, comparison: comparisonSchema }, (run, { taskId, comparison, at }) => {
    Object.assign(moveTask(run, taskId, 'review', at).candidates ?? {}, { comparison });
  }),

  /** The comparison is out of date, since a candidate is at work again. */
  'candidates.reopened': defineEvent({ taskId }, (run, { taskId, at }) => void moveTask(run, taskId, 'open', at)),

  /** With `choice`, the task goes on with that candidate's work. `outcomes` says what became of each, by its id. */
  'candidates.ended': defineEvent(
    { taskId, choice: choiceSchema.optional(), outcomes: z.record(z.string(), z.string()) },
    (run, { taskId, choice, outcomes, at }) => {
      const task = taskOf(run, taskId);
      Object.assign(task.candidates ?? {}, { ended: true, choice });
      if (choice) takeOverWork(run, moveTask(run, taskId, 'open', at), taskOf(run, choice.winnerId), at);
      // What the winner has been told, or is still to be told, is not lost with the others.
      const kept = choice ? instructionsOf(task) : [];
      for (const { id, unread } of candidatesOf(run, task)) {
        const missed = unread.filter((instructions) => !kept.includes(instructions));
        Object.assign(moveTask(run, id, 'skipped', at), { reason: outcomes[id], paused: false, unread: missed });
      }
    },
  ),
};
