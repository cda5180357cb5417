import { workerRoles } from '../../core/base/roles.ts';
import { listed } from '../../core/base/text.ts';
import { callCommand } from '../data/api.ts';
import { useDraft } from '../data/drafts.ts';
import { useRun } from '../run/context.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import type { Fields } from '../ui/form-fields.ts';
import { Field, Note } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { taskFilesIn } from './task-files.ts';

const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu));

/** Two titles are similar if at least 60% of all their words occur in both. */
function areSimilar(a: string, b: string): boolean {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared > 0 && shared / (first.size + second.size - shared) >= 0.6;
}

export const newTaskDraftKey = (runId: string) => `${runId} new task`;

export function AddTask({ onClose }: { onClose(): void }) {
  const { run, report } = useRun();
  const draftKey = newTaskDraftKey(run.id);
  const title = useDraft<{ title: string }>(draftKey)?.title ?? '';
  const { attempt, errorAt, note } = useProblems(['title', 'description', 'files'], draftKey);
  const similar = report.tasks.filter((task) => areSimilar(task.title, title));

  async function request({ description, role, after, files = '' }: Fields) {
    const stem = [...[...wordsOf(title)].slice(0, 4).join('-')].slice(0, 40).join('') || 'task';
    const taskId = run.tasks.has(stem) ? `${stem}-${run.tasks.size + 1}` : stem;
    const dependsOn = after ? [after] : [];
    const task = { taskId, title, description, role, files: taskFilesIn(files, run.project), dependsOn };
    return callCommand(run.id, 'add_task', task);
  }

  async function add(fields: Fields) {
    if (!(await attempt(request(fields)))) return false;
    onClose();
    return true;
  }

  return (
    <Dialog title="Add a task" onClose={onClose}>
      <Form
        submitLabel={similar.length > 0 ? 'Add anyway' : 'Add'}
        draftKey={draftKey}
        onSubmit={add}
        onCancel={onClose}
      >
        <Field label="Title" error={errorAt('title')}>
          <input name="title" className="input" required />
        </Field>
        {similar.length > 0 && (
          <Note tone="warn">
            This looks like a duplicate of{' '}
            {listed(
              similar.map((task) => `“${task.title}”`),
              3,
            )}
            .
          </Note>
        )}
        <Field label="Description" error={errorAt('description')}>
          <textarea name="description" className="input" rows={4} />
        </Field>
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label="Role">
            <select name="role" className="input">
              {workerRoles(run.roster.roles).map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field label="Starts after">
            <select name="after" className="input">
              <option value="">Nothing</option>
              {report.tasks.map(({ id }) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          </Field>
        </div>
        <Field
          label="Files"
          error={errorAt('files')}
          hint="A path or a glob on each line. Tasks that overlap take turns."
        >
          <textarea name="files" rows={2} className="input font-mono" />
        </Field>
        {note}
      </Form>
    </Dialog>
  );
}
