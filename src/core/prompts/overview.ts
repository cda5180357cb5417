import { lines, listed, oneLine, quote } from '../base/text.ts';
import { feedbackOf, submissionOf } from '../state/attempt.ts';
import { candidatesOf, hasFinished, isUndecided } from '../state/candidates.ts';
import { statuses, type TaskStatus, unmetNeeds } from '../state/graph.ts';
import type { Run } from '../state/run.ts';
import { isWithUser } from '../state/takeover.ts';
import type { Task } from '../state/task.ts';
import { describeFeedback } from './feedback.ts';

/** Beyond this many tasks, those that are done or only wait are named without detail. */
const MAX_DETAILED_TASKS = 60;

function doneNote(run: Run, task: Task): string | undefined {
  if (run.kind.describeResult) return run.kind.describeResult(run, task);
  if (task.commit) return undefined;
  return task.starts > 0 ? 'no changes' : 'done before this run';
}

/** A few words that explain a task's status: why it failed, what it waits for, that it changed nothing. */
export function statusNote(run: Run, task: Task, status: TaskStatus): string | undefined {
  if (run.missing.includes(task.id)) return "somebody took its commit off the run's branch; resume lands it again";
  if (task.leadAsked) return 'it changes nothing, and the lead is asked whether that is right';
  if (isWithUser(task)) return 'taken over by the user';
  if (isUndecided(task)) {
    const candidates = candidatesOf(run, task);
    return `${candidates.filter(hasFinished).length} of ${candidates.length} candidates have finished`;
  }
  if (status === 'done') return doneNote(run, task);
  if (status === 'pending' || status === 'blocked') return `needs ${listed(unmetNeeds(run, task))}`;
  if (task.parked) return 'waits, because the checks were already red';
  if (task.reason) return task.earlierCommits ? `${task.reason}; what it had landed before stays` : task.reason;
  const feedback = status === 'ready' || status === 'running' ? feedbackOf(task) : undefined;
  return feedback && `sent back: ${describeFeedback(feedback)}`;
}

export function countByStatus(run: Run): string {
  const counts = new Map<string, number>();
  for (const [, status] of statuses(run)) counts.set(status, (counts.get(status) ?? 0) + 1);
  return Array.from(counts, ([status, count]) => `${count} ${status.replace('_', ' ')}`).join(', ') || 'no tasks';
}

/** A short list of all tasks and their statuses, for an agent. */
export function overview(run: Run): string {
  if (run.tasks.size === 0) return 'No tasks have been declared.';
  const all = statuses(run);
  const brief: TaskStatus[] = all.length > MAX_DETAILED_TASKS ? ['done', 'pending', 'ready', 'blocked'] : [];
  const rows = all.flatMap(([task, status]) => {
    if (brief.includes(status)) return [];
    const note = [statusNote(run, task, status), status === 'done' && submissionOf(task)?.summary]
      .filter(Boolean)
      .join('. ');
    return [`${task.id} (${task.agentId ?? task.role}): ${status}${note && `. ${oneLine(note, 400)}`}`];
  });
  for (const wanted of brief) {
    const ids = all.flatMap(([task, status]) => (status === wanted ? [task.id] : []));
    if (ids.length > 0) rows.push(`${wanted}: ${listed(ids, 500)}`);
  }
  return lines(`Tasks: ${countByStatus(run)}.`, quote('the crew', rows.join('\n')));
}
