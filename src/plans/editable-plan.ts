import { parseDocument, stringify } from 'yaml';
import { z } from 'zod';
import { InputError } from '../core/base/errors.ts';
import { DEVELOPER } from '../core/base/roles.ts';
import type { TaskSpec } from '../core/state/task.ts';

// A run's plan as a YAML file that the user edits, and the commands that their edits amount to.

const HEADER = `# Change, add or delete tasks. Then save this file and close it.
# A new task needs only an id and a description. A model is written provider:model:effort.
# With bestOf: 3, three agents try a task apart.
`;

const text = z.string().default('');
const list = z.union([z.array(z.string()), z.string().transform((one) => (one === '' ? [] : [one]))]).default([]);

const entrySchema = z.strictObject({
  id: z.string().min(1),
  title: text,
  description: text,
  role: text.transform((role) => role || DEVELOPER),
  model: text,
  bestOf: text.transform((typed) => (typed === '' ? undefined : Number(typed))),
  dependsOn: list,
  files: list,
  acceptance: list,
});
type Entry = z.infer<typeof entrySchema>;

export interface PlanCommand {
  name: 'declare_tasks' | 'edit_task' | 'skip_task';
  args: Record<string, unknown>;
}

function entryOf({
  id,
  title,
  description,
  role,
  cast: model = '',
  bestOf,
  dependsOn,
  files,
  acceptance,
}: TaskSpec): Entry {
  return { id, title, description, role, model, bestOf, dependsOn, files, acceptance };
}

export const editablePlan = (tasks: TaskSpec[]): string =>
  HEADER + tasks.map((task) => `\n${stringify([entryOf(task)], { lineWidth: 0 })}`).join('');

function readEntries(edited: string): Entry[] {
  // With this schema every value is text, so that an id such as 1.10 stays as it was typed.
  const document = parseDocument(edited, { schema: 'failsafe' });
  const [error] = document.errors;
  if (error) throw new InputError(`The plan is not valid YAML: ${error.message}`);
  const entries = z.array(entrySchema).safeParse(document.toJS() ?? []);
  if (!entries.success) throw new InputError(z.prettifyError(entries.error));
  if (entries.data.length === 0) throw new InputError('The file has no task left. To give up the plan, reject it.');
  const ids = entries.data.map(({ id }) => id);
  const repeated = ids.find((id, index) => ids.indexOf(id) < index);
  if (repeated) throw new InputError(`Two tasks have the id "${repeated}".`);
  return entries.data;
}

function editOf({ id: taskId, ...fields }: Entry, before: Entry): PlanCommand[] {
  const was: Record<string, unknown> = before;
  // A setting that has been taken out means one try.
  const bestOf = fields.bestOf ?? (before.bestOf && 1);
  const changes = Object.entries({ ...fields, bestOf }).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(was[name]) && !(name === 'title' && value === ''),
  );
  return changes.length > 0 ? [{ name: 'edit_task', args: { taskId, ...Object.fromEntries(changes) } }] : [];
}

/** The commands that turn `tasks` into the edited plan, in an order in which no step makes a cycle of dependencies. */
export function commandsForEdits(tasks: TaskSpec[], edited: string): PlanCommand[] {
  const entries = readEntries(edited);
  const before = new Map(tasks.map((task) => [task.id, entryOf(task)]));
  const added = entries.filter(({ id }) => !before.has(id));
  const dropped = tasks.filter((task) => !entries.some(({ id }) => id === task.id));
  const edits = entries.flatMap((entry) => {
    const old = before.get(entry.id) ?? { ...entry, model: '', bestOf: undefined, dependsOn: [] };
    const kept = { ...entry, dependsOn: old.dependsOn.filter((id) => entry.dependsOn.includes(id)) };
    return { withoutNewLinks: editOf(kept, old), newLinks: editOf(entry, kept) };
  });
  const declared = added.map(({ id: taskId, title, description, role, files, acceptance }) => {
    return { taskId, title: title || undefined, description, role, files, acceptance };
  });
  return [
    ...(declared.length > 0 ? [{ name: 'declare_tasks', args: { tasks: declared } } as const] : []),
    ...edits.flatMap(({ withoutNewLinks }) => withoutNewLinks),
    ...edits.flatMap(({ newLinks }) => newLinks),
    ...dropped.map(({ id: taskId }): PlanCommand => ({ name: 'skip_task', args: { taskId } })),
  ];
}
