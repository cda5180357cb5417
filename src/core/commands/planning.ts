import { z } from 'zod';
import { lines, listed, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { countByStatus, overview } from '../prompts/overview.ts';
import { isUndecided, publicId } from '../state/candidates.ts';
import { cycleWith } from '../state/graph.ts';
import type { Run } from '../state/run.ts';
import type { TaskSpec } from '../state/task.ts';
import { type Call, command, type Done, done, findTask, idField, prose, refuse } from './command.ts';
import { MAX_TASKS_PER_CALL, problemsOf, specOf, type TaskFields, taskFields } from './task-fields.ts';

function duplicateIds(run: Run, tasks: TaskSpec[]): string[] {
  const ids = tasks.map(({ id }) => id);
  return ids.flatMap((id, index) => {
    if (run.tasks.has(id)) return `The id "${id}" is a duplicate: that task is already declared.`;
    return ids.indexOf(id) < index ? `The id "${id}" is a duplicate.` : [];
  });
}

/** Adds tasks to the graph, or refuses all of them and lists what is wrong. `more` is set on each task. */
export function declareTasks({ run, by }: Call, fields: TaskFields[], more: Partial<TaskSpec> = {}): Done {
  const tasks = fields.map((task) => ({ ...specOf(task, by), ...more }));
  const problems = [...duplicateIds(run, tasks), ...problemsOf(run, tasks)];
  if (problems.length > 0) refuse(lines(...problems.slice(0, 20), 'Nothing was declared. Mend this and call again.'));
  const start = run.planReview ? 'They start once the user has seen them' : 'They start by themselves';
  return {
    text: `Declared ${plural(tasks.length, 'task')}. ${start}: end your turn, and you'll be woken if needed.`,
    events: tasks.map((task): Event => ({ type: 'task.declared', task })),
  };
}

const statusCommand = (name: string) =>
  command({
    name,
    description: 'Shows the task graph, briefly.',
    who: 'anyone',
    fields: {},
    decide: (_, { run }) => done(overview(run)),
  });

export const planningCommands = [
  command({
    name: 'declare_tasks',
    description: 'Declares a graph of tasks, all or nothing.',
    who: 'lead',
    addsWork: true,
    fields: { tasks: z.array(z.strictObject(taskFields)).min(1).max(MAX_TASKS_PER_CALL) },
    decide: ({ tasks }, call) => declareTasks(call, tasks),
  }),

  command({
    name: 'add_task',
    description: 'Adds one task to the graph.',
    who: 'lead',
    addsWork: true,
    fields: taskFields,
    decide: (task, call) => declareTasks(call, [task]),
  }),

  command({
    name: 'add_dependency',
    description: 'Makes a task that is not under way wait for others.',
    who: 'lead',
    fields: { taskId: idField, dependsOn: z.union([idField, z.array(idField).min(1).max(MAX_TASKS_PER_CALL)]) },
    decide({ taskId, dependsOn: given }, { run }) {
      const task = findTask(run, taskId);
      const dependsOn = [given].flat().map((id) => publicId(findTask(run, id)));
      const cycle = cycleWith(run, task, dependsOn);
      if (cycle) refuse(`That would form a cycle: ${cycle.join(' > ')}.`);
      if (task.phase === 'done') refuse(`${taskId} has landed already.`);
      if (!['open', 'failed', 'cancelled'].includes(task.phase) || task.candidate || isUndecided(task)) {
        refuse(`${taskId} is past waiting. Pause it while it is being worked on, or add a follow-up task.`);
      }
      return done(`${taskId} waits for ${listed(dependsOn)}.`, { type: 'task.linked', taskId, dependsOn });
    },
  }),

  statusCommand('task_status'),
  statusCommand('query_tasks'),

  command({
    name: 'progress',
    description: 'Records a milestone for the user.',
    who: 'lead',
    fields: { summary: prose.min(1) },
    decide: ({ summary }, { run, by }) =>
      done(`Recorded. Tasks: ${countByStatus(run)}.`, { type: 'run.milestone', by, summary }),
  }),
];
