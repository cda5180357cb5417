import { z } from 'zod';
import { workerRoles } from '../base/roles.ts';
import { bestOfSchema } from '../base/settings.ts';
import { isBlank, listed, oneLine, paragraphs } from '../base/text.ts';
import { findCycle } from '../state/graph.ts';
import type { Run } from '../state/run.ts';
import type { TaskSpec } from '../state/task.ts';
import { idField, prose, taskTitle } from './command.ts';

export const MAX_TASKS_PER_CALL = 500;
const MAX_TASKS_PER_RUN = 2000;
const MAX_TITLE_CHARS = 200;

/** A task as commands take it. */
export const taskFields = {
  taskId: idField,
  role: z.string().trim().toLowerCase().max(100),
  title: taskTitle.optional(),
  description: prose.optional(),
  dependsOn: z.array(idField).max(MAX_TASKS_PER_CALL).optional(),
  files: z.array(z.string().trim().min(1).max(1000)).max(500).optional().describe('Paths or globs it will change'),
  priority: z.number().optional().describe('Higher first, after the critical path'),
  acceptance: z.array(z.string().max(4000)).max(100).optional(),
  bestOf: bestOfSchema
    .optional()
    .describe('Only for a hard task: this many agents try it, at that many times the cost'),
};
export type TaskFields = z.infer<z.ZodObject<typeof taskFields>>;

/** The title of a task that was given none. */
export const titleFrom = (description: string): string => oneLine(description.trim().split('\n')[0] ?? '', 72);

export function specOf(fields: TaskFields, by: string): TaskSpec {
  const { taskId: id, role, title, description, dependsOn = [], files = [], priority = 0, acceptance = [] } = fields;
  const heading = [title?.trim() ?? '', titleFrom(description ?? '')].find((text) => !isBlank(text)) ?? id;
  // A title that is cut short is kept whole in the description.
  const described = heading.length > MAX_TITLE_CHARS ? paragraphs(heading, description) : description;
  return {
    id,
    role,
    title: oneLine(heading, MAX_TITLE_CHARS),
    description: described?.trim() ? described : heading,
    dependsOn: [...new Set(dependsOn)],
    files,
    priority,
    acceptance,
    bestOf: fields.bestOf,
    by,
  };
}

/** What would be wrong with the run's graph if it held these tasks. Each replaces any task of the same id. */
export function problemsOf(run: Run, tasks: TaskSpec[]): string[] {
  const roles = workerRoles(run.roster.roles).map(({ id }) => id);
  const graph = new Map<string, TaskSpec>([...run.tasks, ...tasks.map((task) => [task.id, task] as const)]);
  const problems: string[] = [];
  for (const task of tasks) {
    if (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(task.id)) {
      problems.push(`The id ${JSON.stringify(task.id)} has control characters.`);
    }
    if (!roles.includes(task.role)) {
      problems.push(`${task.id} has the unknown role "${task.role}". Tasks can go to: ${roles.join(', ')}.`);
    }
    const unknown = task.dependsOn.filter((id) => !graph.has(id) || run.tasks.get(id)?.candidate);
    if (unknown.length > 0) problems.push(`${task.id} has an unknown dependency: ${listed(unknown)}.`);
  }
  if (graph.size > MAX_TASKS_PER_RUN) problems.push(`A run holds ${MAX_TASKS_PER_RUN} tasks at most.`);
  const cycle = findCycle(graph);
  if (cycle) problems.push(`The dependencies form a cycle: ${cycle.join(' > ')}.`);
  return problems;
}
