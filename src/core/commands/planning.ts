import { z } from 'zod';
import { workerRoles } from '../base/roles.ts';
import { isBlank, lines, listed, oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { countByStatus, overview } from '../prompts/overview.ts';
import { cycleWith, findCycle } from '../state/graph.ts';
import type { TaskSpec } from '../state/task.ts';
import { type Call, command, type Done, done, findTask, idField, prose, refuse, taskTitle } from './command.ts';

const MAX_TASKS_PER_CALL = 500;
const MAX_TASKS_PER_RUN = 2000;

const taskFields = {
  taskId: idField,
  role: z.string().trim().toLowerCase().max(100),
  title: taskTitle.optional(),
  description: prose.optional(),
  dependsOn: z.array(idField).max(MAX_TASKS_PER_CALL).optional(),
  files: z.array(z.string().trim().min(1).max(1000)).max(500).optional().describe('Paths or globs it will change'),
  priority: z.number().optional().describe('Higher first, after the critical path'),
  acceptance: z.array(z.string().max(4000)).max(100).optional(),
};
type TaskFields = z.infer<z.ZodObject<typeof taskFields>>;

function specOf(fields: TaskFields, by: string): TaskSpec {
  const { taskId: id, role, title, description, dependsOn = [], files = [], priority = 0, acceptance = [] } = fields;
  const firstLine = oneLine(description?.trim().split('\n')[0] ?? '', 72);
  const heading = [title?.trim() ?? '', firstLine].find((text) => !isBlank(text)) ?? id;
  return {
    id,
    role,
    title: oneLine(heading, 200),
    description: description?.trim() ? description : heading,
    dependsOn: [...new Set(dependsOn)],
    files,
    priority,
    acceptance,
    by,
  };
}

/** Adds tasks to the graph, or refuses all of them and lists what is wrong. `more` is set on each task. */
export function declareTasks({ run, by }: Call, fields: TaskFields[], more: Partial<TaskSpec> = {}): Done {
  const roles = workerRoles(run.roster.roles).map(({ id }) => id);
  const graph = new Map<string, TaskSpec>(run.tasks);
  const tasks = fields.map((task) => ({ ...specOf(task, by), ...more }));
  const problems: string[] = [];

  for (const task of tasks) {
    if (run.tasks.has(task.id)) problems.push(`The id "${task.id}" is a duplicate: that task is already declared.`);
    else if (graph.has(task.id)) problems.push(`The id "${task.id}" is a duplicate.`);
    else graph.set(task.id, task);
    if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(task.id)) {
      problems.push(`The id ${JSON.stringify(task.id)} has control characters.`);
    }
    if (!roles.includes(task.role)) {
      problems.push(`${task.id} has the unknown role "${task.role}". Tasks can go to: ${roles.join(', ')}.`);
    }
  }
  for (const task of tasks) {
    const unknown = task.dependsOn.filter((id) => !graph.has(id));
    if (unknown.length > 0) problems.push(`${task.id} has an unknown dependency: ${listed(unknown)}.`);
  }
  if (graph.size > MAX_TASKS_PER_RUN) problems.push(`A run holds ${MAX_TASKS_PER_RUN} tasks at most.`);
  const cycle = findCycle(graph);
  if (cycle) problems.push(`The dependencies form a cycle: ${cycle.join(' > ')}.`);
  if (problems.length > 0) refuse(lines(...problems.slice(0, 20), 'Nothing was declared. Mend this and call again.'));

  return {
    text: `Declared ${plural(tasks.length, 'task')}. They start by themselves: end your turn, and you'll be woken if needed.`,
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
      const dependsOn = [given].flat().map((id) => findTask(run, id).id);
      const cycle = cycleWith(run, task, dependsOn);
      if (cycle) refuse(`That would form a cycle: ${cycle.join(' > ')}.`);
      if (task.phase === 'done') refuse(`${taskId} has landed already.`);
      if (!['open', 'failed', 'cancelled'].includes(task.phase)) {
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
