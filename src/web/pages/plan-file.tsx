import { useState } from 'react';
import { dotted, plural } from '../../core/base/text.ts';
import type { Api } from '../../server/api.ts';
import { useApi } from '../data/api.ts';
import { Field, Note, Scroll } from '../ui/primitives.tsx';
import { editRunDraft, useRunDraft } from './run-draft.ts';

export const pathIn = (dir: string, path: string): string =>
  /^([\\/]|[a-z]:)/i.test(path.trim()) ? path.trim() : `${dir}/${path.trim()}`;

export function useOutline(dir: string, isShown: boolean) {
  const { plan = '' } = useRunDraft();
  const [file, setFile] = useState(plan.trim());
  return { ...useApi(isShown && file ? 'GET /outline' : undefined, {}, { file: pathIn(dir, file) }), setFile };
}

type Outline = Api['GET /outline'];

const TaskList = ({ name, kind, tasks }: Outline) => (
  <details open className="rounded-md border px-3 py-2">
    <summary>{dotted(name, plural(tasks.length, 'task'), `${tasks.filter(({ done }) => done).length} done`)}</summary>
    <Scroll className="mt-1 max-h-72">
      <ul className="grid gap-2">
        {tasks.map(({ id, title, done, dependsOn, acceptance }) => (
          <li key={id} className="min-w-0 break-words">
            <div className={done ? 'text-muted line-through' : 'font-medium'}>
              {dotted(`${id}: ${title}`, dependsOn.length > 0 && `after ${dependsOn.join(', ')}`)}
            </div>
            <ul className="list-disc pl-5 text-muted text-xs">
              {[...new Set(acceptance)].map((criterion) => (
                <li key={criterion}>{criterion}</li>
              ))}
            </ul>
            {kind === 'prd' && acceptance.length === 0 && <p className="text-muted text-xs">It has no criteria.</p>}
          </li>
        ))}
      </ul>
    </Scroll>
  </details>
);

function Gates({ kind, gates }: Outline) {
  if (gates.length === 0) return <p className="text-muted text-xs">It has no gates.</p>;
  return (
    <section aria-label="Gates" className="rounded-md border px-3 py-2">
      <p>
        {kind === 'prd'
          ? 'Gates: these commands are run besides the checks, and must pass too.'
          : 'Gates: these stages wait for your approval.'}
      </p>
      <ul className={`mt-1 text-muted text-xs ${kind === 'prd' ? 'font-mono' : ''}`}>
        {[...new Set(gates)].map((gate) => (
          <li key={gate} className="whitespace-pre-wrap break-words">
            {gate}
          </li>
        ))}
      </ul>
    </section>
  );
}

/** The path field for a PRD, a checklist or a workflow, with a preview of the tasks that were read from the file. */
export function PlanFile({ outline, suggestions }: { outline: ReturnType<typeof useOutline>; suggestions: string[] }) {
  const { data, error, setFile } = outline;
  const typed = useRunDraft().plan ?? '';
  return (
    <>
      <Field label="File" hint="A PRD, a checklist or a workflow. A path in the project, or a full one.">
        <input
          value={typed}
          className="input font-mono"
          required
          list="plans"
          placeholder={suggestions[0] ?? 'docs/prd.md'}
          onChange={({ target: { value } }) => {
            editRunDraft({ plan: value });
            setFile(suggestions.includes(value) ? value : '');
          }}
          onBlur={({ target }) => setFile(target.value.trim())}
        />
      </Field>
      <datalist id="plans">
        {suggestions.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      {error && <Note tone="bad">{error}</Note>}
      {data?.tasks.length === 0 && (
        <Note tone="warn">No stories could be made out, so the planner will rewrite it.</Note>
      )}
      {data && data.tasks.length > 0 && <TaskList {...data} />}
      {data && <Gates {...data} />}
      {data?.warnings.map((text) => (
        <Note key={text} tone="warn">
          {text}
        </Note>
      ))}
    </>
  );
}
