import { z } from 'zod';
import { clip, lines, listed, paragraphs } from '../base/text.ts';
import type { Run } from '../state/run.ts';
import { freeTaskId } from '../state/run.ts';
import { command, done, line, prose, refuse, taskTitle } from './command.ts';
import { declareTasks } from './planning.ts';
import { nearestTemplate, TEMPLATES, type Template } from './task-templates.ts';

const overridesSchema = z.record(
  z.string(),
  z.strictObject({ title: taskTitle.optional(), role: line.toLowerCase().optional() }),
);

const tasksFrom = (run: Run, { steps }: Template, overrides: z.infer<typeof overridesSchema> = {}) =>
  steps.map(({ ref, role, title, after }) => ({
    taskId: freeTaskId(run, ref),
    role: overrides[ref]?.role ?? role,
    title: overrides[ref]?.title ?? title,
    dependsOn: after.map((id) => freeTaskId(run, id)),
  }));

export const templateCommands = [
  command({
    name: 'list_templates',
    description: 'Lists the ready-made task graphs.',
    who: 'anyone',
    fields: {},
    decide: () =>
      done(
        lines(
          ...TEMPLATES.map(({ id, steps }) => `${id}: ${steps.map(({ ref, role }) => `${ref} (${role})`).join(', ')}`),
        ),
      ),
  }),

  command({
    name: 'apply_template',
    description: "Declares a template's tasks, for `task` or else for the run's job.",
    who: 'lead',
    addsWork: true,
    fields: { template: line.toLowerCase(), overrides: overridesSchema.optional(), task: prose.optional() },
    decide({ template: id, overrides = {}, task }, call) {
      const { run } = call;
      const template =
        TEMPLATES.find((known) => known.id === id) ??
        refuse(`There is no template "${id}". They are: ${listed(TEMPLATES.map((known) => known.id))}.`);
      const refs = template.steps.map(({ ref }) => ref);
      const unknown = Object.keys(overrides).find((ref) => !refs.includes(ref));
      if (unknown) refuse(`${id} has no task "${unknown}". It has: ${listed(refs)}.`);
      const job = `This is one step of the job:\n${task ?? clip(run.goal, 16_000)}`;
      const tasks = tasksFrom(run, template, overrides).map((step) => ({
        ...step,
        description: paragraphs(step.title, job),
      }));
      const { text, events } = declareTasks(call, tasks);
      return { text: `${listed(tasks.map(({ taskId }) => taskId))}. ${text}`, events };
    },
  }),

  command({
    name: 'decompose_task',
    description: 'Suggests sub-tasks, from the nearest template. It declares nothing.',
    who: 'anyone',
    fields: { task: prose.trim().min(1) },
    decide({ task }, { run }) {
      const template = nearestTemplate(task);
      return done(
        `The nearest template is ${template.id}. Nothing was declared.\n${JSON.stringify({ tasks: tasksFrom(run, template) })}`,
      );
    },
  }),
];
