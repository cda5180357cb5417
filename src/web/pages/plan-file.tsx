import { useState } from 'react';
import { dotted, plural } from '../../core/base/text.ts';
import type { Api } from '../../server/api.ts';
import { call } from '../data/api.ts';
import { useApi } from '../data/use-api.ts';
import { afterClick } from '../ui/clicks.ts';
import { Button, Field, Note, Scroll } from '../ui/primitives.tsx';
import { isFullPath } from './full-path.ts';
import { editRunDraft, type RunDraft, useRunDraft } from './run-draft.ts';

const pathIn = (dir: string, path: string): string => (isFullPath(path.trim()) ? path.trim() : `${dir}/${path.trim()}`);

const queryOf = (dir: string, { plan = '', tag }: RunDraft) => ({ file: pathIn(dir, plan), ...(tag && { tag }) });

export const readOutline = (dir: string, draft: RunDraft) => call('GET /outline', {}, queryOf(dir, draft));

/** What is understood of the file that the form names. While its path is being typed, nothing is read. */
export function useOutline(dir: string, isShown: boolean) {
  const draft = useRunDraft();
  const [isTyping, setTyping] = useState(false);
  const isRead = isShown && !isTyping && Boolean(draft.plan?.trim());
  return {
    ...useApi(isRead ? 'GET /outline' : undefined, {}, queryOf(dir, draft)),
    setTyping,
  };
}

type Outline = Api['GET /outline'];
type StoriesOutline = Extract<Outline, { kind: 'prd' }>;

/** True if the user has switched the planner off, and the file is no workflow, which has none. */
export const runsWithoutPlanner = ({ withoutPlanner }: RunDraft, outline?: Outline): boolean =>
  withoutPlanner !== undefined && outline?.kind !== 'workflow';

/** The part of the request for a new run that these fields give. */
export const fileRequestOf = (dir: string, draft: RunDraft, outline?: Outline) => ({
  plan: pathIn(dir, draft.plan ?? ''),
  tag: draft.tag,
  planner: runsWithoutPlanner(draft, outline) ? false : undefined,
});

const hasCriteria = ({ acceptance }: { acceptance: string[] }) => acceptance.length > 0;

const TaskList = ({ name, kind, formatName, tasks }: Outline) => (
  <details open className="rounded-md border px-3 py-2">
    <summary>{dotted(name, plural(tasks.length, 'task'), `${tasks.filter(({ done }) => done).length} done`)}</summary>
    <p className="text-muted text-xs">Format: {formatName}</p>
    <Scroll className="mt-1 max-h-72">
      <ul className="grid gap-2">
        {tasks.map(({ id, title, done, dependsOn, acceptance, leftOut }) => (
          <li key={id} className="min-w-0 break-words">
            <div className={done || leftOut ? 'text-muted' : 'font-medium'}>
              <span className={done ? 'line-through' : ''}>{`${id}: ${title}`}</span>
              {dependsOn.length > 0 && <span className="font-normal text-muted"> · after {dependsOn.join(', ')}</span>}
            </div>
            {leftOut && <p className="text-warn text-xs">Not run: {leftOut}.</p>}
            <ul className="list-disc pl-5 text-muted text-xs">
              {[...new Set(acceptance)].map((criterion) => (
                <li key={criterion}>{criterion}</li>
              ))}
            </ul>
            {kind === 'prd' && acceptance.length === 0 && !done && !leftOut && tasks.some(hasCriteria) && (
              <p className="text-muted text-xs">It has no criteria.</p>
            )}
          </li>
        ))}
      </ul>
    </Scroll>
    {kind === 'prd' && !tasks.some(hasCriteria) && <p className="mt-2 text-muted text-xs">No task has criteria.</p>}
  </details>
);

const Order = ({ order, notes }: StoriesOutline) => (
  <section aria-label="Order" className="grid gap-1 rounded-md border px-3 py-2">
    {order.steps.length > 0 && (
      <Scroll className="max-h-24">
        <p className="break-words">Order: {order.steps.map((ids) => ids.join(' + ')).join(' → ')}</p>
      </Scroll>
    )}
    <p className="text-muted text-xs">{[order.rule, ...notes].join(' ')}</p>
  </section>
);

function TagField({ tag, tags = [] }: StoriesOutline) {
  const chosen = useRunDraft().tag ?? tag;
  if (tags.length < 2) return null;
  return (
    <Field label="Tag">
      <select className="input" value={chosen} onChange={({ target }) => editRunDraft({ tag: target.value })}>
        {tags.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}

const PlannerSwitch = () => (
  <label className="flex items-center gap-2">
    <input
      type="checkbox"
      checked={useRunDraft().withoutPlanner !== undefined}
      onChange={({ target }) => editRunDraft({ withoutPlanner: target.checked ? 'yes' : undefined })}
    />
    Run without a planner: the list's order holds, and the reviews decide
  </label>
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
  const { data, error, setTyping } = outline;
  const { plan: typed = '', tag, withoutPlanner } = useRunDraft();
  const stories = data?.kind === 'prd' && data.tasks.length > 0 ? data : undefined;
  return (
    <>
      <Field label="File" hint="A PRD, a task list or a workflow. A path in the project, or a full one.">
        <input
          value={typed}
          className="input font-mono"
          required
          list="plans"
          placeholder={suggestions[0] ?? 'docs/prd.md'}
          onChange={({ target: { value } }) => {
            setTyping(!suggestions.includes(value));
            editRunDraft({ plan: value });
          }}
          onBlur={() => afterClick(() => setTyping(false))}
          onKeyDown={({ key }) => key === 'Enter' && setTyping(false)}
        />
      </Field>
      <datalist id="plans">
        {suggestions.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      {error && <Note tone="bad">{error}</Note>}
      {error && tag && (
        <Button className="w-fit" onClick={() => editRunDraft({ tag: undefined })}>
          Choose a tag other than {tag}
        </Button>
      )}
      {data?.tasks.length === 0 && (
        <Note tone="warn">No stories could be made out, so it needs the planner to rewrite it.</Note>
      )}
      {stories && <TagField {...stories} />}
      {data && data.tasks.length > 0 && <TaskList {...data} />}
      {stories && <Order {...stories} />}
      {data && <Gates {...data} />}
      {data?.warnings.map((text) => (
        <Note key={text} tone="warn">
          {text}
        </Note>
      ))}
      {(!data || stories || (withoutPlanner && data.kind !== 'workflow')) && <PlannerSwitch />}
    </>
  );
}
