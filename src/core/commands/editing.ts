import { z } from 'zod';
import { holdsAName } from '../base/models.ts';
import { USER } from '../base/roles.ts';
import { lines } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { isUndecided } from '../state/candidates.ts';
import { type Task, type TaskSpec, taskSpecSchema } from '../state/task.ts';
import { command, done, findTask, refuse } from './command.ts';
import { problemsOf, specOf, taskFields, titleFrom } from './task-fields.ts';

const editFields = {
  ...taskFields,
  role: taskFields.role.optional(),
  model: z
    .string()
    .trim()
    .max(200)
    .refine((spec) => spec === '' || holdsAName(spec), 'It names no model.')
    .optional()
    .describe("As provider:model:effort. Empty for the role's own"),
};
type Edit = z.infer<z.ZodObject<typeof editFields>>;

/** A title that was taken from the description follows the description when that changes. */
const ownTitle = ({ title, description }: Task) => (title === titleFrom(description) ? undefined : title);

function editedSpec(task: Task, edit: Edit, by: string): TaskSpec {
  const before = taskSpecSchema.parse(task);
  const title = edit.description === undefined ? task.title : ownTitle(task);
  const rewords = [edit.title, edit.description, edit.acceptance].some((field) => field !== undefined);
  const cast = (edit.model ?? task.cast) || undefined;
  const fields = { ...before, title, ...edit, role: edit.role ?? task.role };
  return { ...before, ...specOf(fields, rewords && by === USER ? by : task.by), cast };
}

export const editingCommands = [
  command({
    name: 'edit_task',
    description: 'Changes a task that has not started. Fields that are left out stay as they are.',
    who: 'lead',
    fields: editFields,
    decide(edit, { run, by }) {
      const task = findTask(run, edit.taskId);
      if (task.phase !== 'open' || task.starts > 0 || task.candidate || isUndecided(task)) {
        refuse(`${task.id} has started or ended. Give it instructions instead, or add a task.`);
      }
      if (task.by === USER && by !== USER && run.planReview?.mode !== 'ask') {
        refuse(`The user wrote ${task.id}, so only the user may edit it.`);
      }
      if (Object.keys(edit).length === 1) refuse('Give a field to change.');
      const edited = editedSpec(task, edit, by);
      const problems = problemsOf(run, [edited]);
      if (problems.length > 0) refuse(lines(...problems, 'Nothing was changed.'));
      return done(`${task.id} is changed.`, { type: 'task.edited', task: edited });
    },
  }),

  command({
    name: 'hold_plan',
    description: 'Keeps a plan that would start by itself waiting for your answer.',
    who: 'user',
    fields: {},
    decide(_, { run }) {
      if (!run.planReview) refuse('The work has started. Pause the run to change what is left of the plan.');
      const held: Event[] = run.planReview.mode === 'ask' ? [] : [{ type: 'plan.held', mode: 'ask' }];
      return done('The plan waits for your answer.', ...held);
    },
  }),
];
