import { useState } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { messageOf } from '../../core/base/errors.ts';
import type { Api } from '../../server/api.ts';
import { call, useApi } from '../data/api.ts';
import { usePrefs } from '../data/prefs.ts';
import { useSummaries } from '../data/summaries.ts';
import { Form } from '../ui/dialog.tsx';
import { Button, Field, Note, Page } from '../ui/primitives.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { FolderPicker } from './folder-picker.tsx';
import { PlanFile, pathIn, useOutline } from './plan-file.tsx';

const CREW_ROLES = { lead: 'Lead', developer: 'Developers', 'code-reviewer': 'Reviewers' };
const PRD_ROLES = { planner: 'Planner', executor: 'Executor', reviewer: 'Reviewers, with commas between' };

const SOURCES = [
  { id: 'task', label: 'A task', href: '/new' },
  { id: 'file', label: 'A PRD or plan', href: '/new?from=file' },
];

function prdRolesOf({ planner, executor, reviewer = '' }: Record<string, string>) {
  const reviewers = reviewer.split(',').flatMap((name) => name.trim() || []);
  return {
    planner: planner?.trim() || undefined,
    executor: executor?.trim() || undefined,
    reviewer: reviewers.length > 0 ? reviewers : undefined,
  };
}

type Preview = Api['GET /preview'];

/** The run's configuration from the form. Checks that the user has not edited are left out, so they stay as they are. */
function configOf(fields: Record<string, string>, preview: Preview | undefined) {
  const { provider, budget, checks } = fields;
  const lines = checks?.split('\n').flatMap((line) => line.trim() || []);
  return {
    provider: provider ? { id: provider } : undefined,
    models: {
      defaults: Object.fromEntries(
        Object.keys(CREW_ROLES).flatMap((role) => (fields[role] ? [[role, [fields[role]]]] : [])),
      ),
    },
    budget: preview && { limit: budget ? Number(budget) : null },
    checks: lines?.join() === preview?.checks.join() ? undefined : lines,
  };
}

function defaultProviderLabel({ provider, providers }: Preview): string {
  if (provider) return `Default (${provider})`;
  return providers.length > 0 ? 'The first installed' : 'None is installed';
}

/** The fields for the provider, budget, models and checks. A workflow's file has its own models and checks. */
function RunOptions({ preview, fromFile, isWorkflow }: { preview: Preview; fromFile: boolean; isWorkflow: boolean }) {
  const roles = fromFile ? PRD_ROLES : CREW_ROLES;
  return (
    <div className="grid gap-3 border-t pt-4 sm:grid-cols-3">
      <Field label="Provider">
        <select name="provider" className="input">
          <option value="">{defaultProviderLabel(preview)}</option>
          {preview.providers.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Budget in dollars">
        <input
          name="budget"
          type="number"
          min="0.01"
          step="any"
          className="input"
          defaultValue={preview.budget ?? ''}
          placeholder="No limit"
        />
      </Field>
      <div className="max-sm:hidden" />
      {Object.entries(isWorkflow ? {} : roles).map(([role, label]) => (
        <Field key={role} label={fromFile ? label : `${label}: model`}>
          <input name={role} className="input" placeholder="provider:model:effort" />
        </Field>
      ))}
      <div className="sm:col-span-3" hidden={isWorkflow}>
        <Field
          label={preview.detected ? 'Checks (detected)' : 'Checks'}
          hint={`One command a line. Work lands only when all pass.${preview.setup ? ` Set-up: ${preview.setup}` : ''}`}
        >
          <textarea
            name="checks"
            className="input font-mono"
            rows={2}
            defaultValue={preview.checks.join('\n')}
            placeholder="None found yet, so work lands unchecked"
          />
        </Field>
      </div>
    </div>
  );
}

export default function NewRun() {
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const projects = useSummaries((summaries) => summaries.projects);
  const [typedPath, setTypedPath] = useState(search.get('project') ?? usePrefs.getState().recent[0] ?? '');
  const [project, setProject] = useState(typedPath);
  const fromFile = search.get('from') === 'file';
  const [picking, setPicking] = useState(false);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const { data: preview, error: previewError } = useApi(project ? 'GET /preview' : undefined, {}, { project });
  const outline = useOutline(project);
  const isWorkflow = fromFile && outline.data?.kind === 'workflow';

  async function start(fields: Record<string, string>) {
    if (state.busy) return;
    const { task, plan } = fields;
    const config = configOf(fields, preview);
    setState({ busy: true });
    const job = plan
      ? { plan: pathIn(typedPath.trim(), plan), roles: isWorkflow ? undefined : prdRolesOf(fields) }
      : { task };
    await call('POST /runs', {}, { project: typedPath.trim(), ...job, config }).then(
      ({ runId }) => navigate(`/runs/${runId}`),
      (error) => setState({ error: messageOf(error) }),
    );
  }

  function pick(path = typedPath) {
    setTypedPath(path);
    setProject(path.trim());
    setPicking(false);
  }

  return (
    <Page title="New run">
      <Tabs label="Start from" tabs={SOURCES} current={fromFile ? 'file' : 'task'} />
      <div className="card p-5">
        <Form submitLabel={state.busy ? 'Starting…' : 'Start the run'} onSubmit={start}>
          <div className="flex items-end gap-2 *:first:flex-1">
            <Field label="Repository">
              <input
                className="input font-mono"
                required
                list="projects"
                placeholder="The full path of a git repository"
                value={typedPath}
                onChange={({ target }) => setTypedPath(target.value)}
                onBlur={() => pick()}
              />
            </Field>
            <Button onClick={() => setPicking(true)}>Browse…</Button>
            <datalist id="projects">
              {projects.map(({ dir }) => (
                <option key={dir} value={dir} />
              ))}
            </datalist>
          </div>
          {previewError && (
            <Note tone={fromFile ? 'warn' : 'bad'}>
              {fromFile ? `Only a workflow can run without a repository. ${previewError}` : previewError}
            </Note>
          )}
          {preview?.warnings.map((text) => (
            <Note key={text} tone="warn">
              {text}
            </Note>
          ))}
          {fromFile ? (
            <PlanFile outline={outline} suggestions={preview?.plans ?? []} />
          ) : (
            <Field label="Task">
              <textarea
                name="task"
                className="input"
                rows={6}
                required
                placeholder="What should the crew build, fix or find out?"
              />
            </Field>
          )}
          {preview && <RunOptions key={preview.dir} preview={preview} fromFile={fromFile} isWorkflow={isWorkflow} />}
          {state.error && <Note tone="bad">{state.error}</Note>}
        </Form>
      </div>
      {picking && <FolderPicker start={preview?.dir} onPick={pick} />}
    </Page>
  );
}
