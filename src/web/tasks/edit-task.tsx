import type { Project } from '../../core/base/project.ts';
import { workerRoles } from '../../core/base/roles.ts';
import type { Task } from '../../core/state/task.ts';
import { callCommand } from '../data/api.ts';
import { editDraftKey } from '../plan/edit-drafts.ts';
import { useRun } from '../run/context.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import type { Fields } from '../ui/form-fields.ts';
import { itemsOf } from '../ui/items.ts';
import { Field } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { taskFilesIn } from './task-files.ts';

/** The fields that hold a list, with one item on each line. */
const LISTS = ['acceptance', 'dependsOn'];

const fieldsOf = (task: Task, usualTries: number): Fields => ({
  title: task.title,
  description: task.description,
  role: task.role,
  model: task.cast ?? '',
  bestOf: String(task.bestOf ?? usualTries),
  acceptance: task.acceptance.join('\n'),
  files: task.files.join('\n'),
  dependsOn: task.dependsOn.join('\n'),
});

function argumentOf(name: string, text: string, project: Project) {
  if (name === 'files') return taskFilesIn(text, project);
  if (LISTS.includes(name)) return itemsOf(text);
  return name === 'bestOf' ? Number(text) : text;
}

/** Changes a task that has not started. Only the fields that the user has changed are sent. */
export function EditTask({ task, onClose }: { task: Task; onClose(): void }) {
  const { run } = useRun();
  const stored = fieldsOf(task, run.settings.limits.bestOf);
  const draftKey = editDraftKey(run.id, task.id);
  const { attempt, errorAt, note } = useProblems(Object.keys(stored), draftKey);
  const field = (name: string) => ({ name, defaultValue: stored[name], className: 'input' });

  async function request({ title }: Fields, edits: Fields) {
    const changes = Object.entries(edits).map(([name, text]) => [name, argumentOf(name, text, run.project)]);
    // Without the title, a new description could replace the one that the form shows.
    const args = { taskId: task.id, title: 'description' in edits ? title : undefined, ...Object.fromEntries(changes) };
    if (changes.length > 0) await callCommand(run.id, 'edit_task', args);
  }

  async function save(fields: Fields, edits: Fields) {
    if (!(await attempt(request(fields, edits)))) return false;
    onClose();
    return true;
  }

  return (
    <Dialog wide title={`Edit ${task.id}`} onClose={onClose}>
      <Form submitLabel="Save" draftKey={draftKey} readStored={async () => stored} onSubmit={save} onCancel={onClose}>
        <Field label="Title" error={errorAt('title')}>
          <input {...field('title')} required />
        </Field>
        <Field label="Description" error={errorAt('description')}>
          <textarea {...field('description')} rows={6} />
        </Field>
        <Field label="Acceptance criteria" error={errorAt('acceptance')} hint="One on each line.">
          <textarea {...field('acceptance')} rows={3} />
        </Field>
        <div className="grid gap-3 sm:grid-cols-2 [&_textarea]:font-mono">
          <Field label="Files" error={errorAt('files')} hint="A path or a glob on each line.">
            <textarea {...field('files')} rows={2} />
          </Field>
          <Field label="Starts after" error={errorAt('dependsOn')} hint="A task's id on each line.">
            <textarea {...field('dependsOn')} rows={2} />
          </Field>
          <Field label="Role" error={errorAt('role')}>
            <select key={stored.role} {...field('role')}>
              {workerRoles(run.roster.roles).map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field label="Model" error={errorAt('model')} hint="Empty for the role's own.">
            <input {...field('model')} placeholder="provider:model:effort" />
          </Field>
          {!run.shared && (
            <Field
              label="Tries"
              error={errorAt('bestOf')}
              hint="This many agents try it apart, at that many times the cost."
            >
              <input {...field('bestOf')} type="number" min="1" max="8" required />
            </Field>
          )}
        </div>
        {note}
      </Form>
    </Dialog>
  );
}
