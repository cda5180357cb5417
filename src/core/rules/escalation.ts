import { plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { attemptsOnModel, nextModel } from '../state/ladder.ts';
import type { Run } from '../state/run.ts';
import type { Feedback } from '../state/submission.ts';
import type { Task } from '../state/task.ts';

/** What a better model might have avoided. A conflict or a new instruction says nothing about the author. */
const RED: readonly Feedback['kind'][] = ['failure', 'tests', 'review', 'directed', 'markers'];

/** Durations and addresses differ between two runs that fail in the same way. */
const VARYING = /\d+(?:\.\d+)?\s?m?s\b|\d+\.\d+|0x[\da-f]+/gi;

function fingerprintOf(feedback: Feedback | undefined): string | undefined {
  if (feedback?.kind !== 'failure') return undefined;
  const { command, ending, excerpt } = feedback.failure;
  // A check that prints nothing may have failed for any reason.
  return excerpt.trim() ? JSON.stringify([command, ending, excerpt.replace(VARYING, '')]) : undefined;
}

function reasonToEscalate(run: Run, task: Task, feedback: Feedback): string | undefined {
  const { attempts, escalateAfter } = run.settings.limits;
  const all = [
    ...attemptsOnModel(task)
      .slice(0, -1)
      .map((attempt) => attempt.feedback),
    feedback,
  ];
  const red = all.filter((each) => each && RED.includes(each.kind));
  const fingerprint = fingerprintOf(feedback);
  if (fingerprint && fingerprint === fingerprintOf(red.at(-2))) return 'it failed in the same way twice';
  if (red.length >= escalateAfter) return `it had ${plural(red.length, 'red attempt')}`;
  return all.length >= attempts ? `it had all its ${plural(attempts, 'attempt')}` : undefined;
}

/** The move up the role's ladder that is due if the task is now sent back with this feedback. */
export function escalationAfter(run: Run, task: Task, feedback: Feedback): Event | undefined {
  const model = attemptsOnModel(task).length > 0 ? nextModel(run, task) : undefined;
  const why = model && reasonToEscalate(run, task, feedback);
  return model && why ? { type: 'task.escalated', taskId: task.id, model, why } : undefined;
}
