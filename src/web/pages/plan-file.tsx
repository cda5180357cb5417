import { useState } from 'react';
import { dotted, plural } from '../../core/base/text.ts';
import { useApi } from '../data/api.ts';
import { Field, Note } from '../ui/primitives.tsx';

export const pathIn = (dir: string, path: string): string =>
  /^([\\/]|[a-z]:)/i.test(path.trim()) ? path.trim() : `${dir}/${path.trim()}`;

export function useOutline(dir: string) {
  const [file, setFile] = useState('');
  return { ...useApi(file ? 'GET /outline' : undefined, {}, { file: pathIn(dir, file) }), setFile };
}

/** The path field for a PRD, a checklist or a workflow, with a preview of the tasks that were read from the file. */
export function PlanFile({ outline, suggestions }: { outline: ReturnType<typeof useOutline>; suggestions: string[] }) {
  const { data, error, setFile } = outline;
  return (
    <>
      <Field label="File" hint="A PRD, a checklist or a workflow. A path in the project, or a full one.">
        <input
          name="plan"
          className="input font-mono"
          required
          list="plans"
          placeholder={suggestions[0] ?? 'docs/prd.md'}
          onChange={({ target: { value } }) => setFile(suggestions.includes(value) ? value : '')}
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
      {data && data.tasks.length > 0 && (
        <details className="rounded-md border px-3 py-2">
          <summary>
            {dotted(
              data.name,
              plural(data.tasks.length, 'task'),
              `${data.tasks.filter(({ done }) => done).length} done`,
            )}
          </summary>
          <ul className="mt-1 text-muted">
            {data.tasks.map(({ id, title, done, dependsOn }) => (
              <li key={id} className={`truncate ${done ? 'line-through' : ''}`}>
                {dotted(`${id}: ${title}`, dependsOn.length > 0 && `after ${dependsOn.join(', ')}`)}
              </li>
            ))}
          </ul>
        </details>
      )}
      {data?.warnings.map((text) => (
        <Note key={text} tone="warn">
          {text}
        </Note>
      ))}
    </>
  );
}
