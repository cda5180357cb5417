import { useState } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { messageOf } from '../../core/base/errors.ts';
import { call, useLoad } from '../data/api.ts';
import { useFleet } from '../data/fleet.ts';
import { usePrefs } from '../data/prefs.ts';
import { Form } from '../ui/dialog.tsx';
import { Button, Field, Note, Page } from '../ui/parts.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { FolderPicker } from './folder-picker.tsx';
import { PlanFile, pathIn, useOutline } from './plan-file.tsx';

const CAST = { lead: 'Lead', developer: 'Developers', 'code-reviewer': 'Reviewers' };
const ROLES = { planner: 'Planner', executor: 'Executor', reviewer: 'Reviewers, with commas between' };

const SOURCES = [
  { id: 'task', label: 'A task', href: '/new' },
  { id: 'file', label: 'A PRD or plan', href: '/new?from=file' },
];

function rolesIn({ planner, executor, reviewer = '' }: Record<string, string>) {
  const reviewers = reviewer.split(',').flatMap((name) => name.trim() || []);
  return {
    planner: planner?.trim() || undefined,
    executor: executor?.trim() || undefined,
    reviewer: reviewers.length > 0 ? reviewers : undefined,
  };
}

export default function NewRun() {
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const projects = useFleet((fleet) => fleet.projects);
  const [typed, setTyped] = useState(search.get('project') ?? usePrefs.getState().recent[0] ?? '');
  const [project, setProject] = useState(typed);
  const fromFile = search.get('from') === 'file';
  const [picking, setPicking] = useState(false);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const { data: found, error: unfit } = useLoad(project ? 'GET /preview' : undefined, {}, { project });
  const outline = useOutline(project);
  const staged = fromFile && outline.data?.kind === 'workflow';

  async function start(fields: Record<string, string>) {
    if (state.busy) return;
    const { task, plan, provider, budget, checks } = fields;
    const lines = checks?.split('\n').flatMap((line) => line.trim() || []);
    const config = {
      provider: provider ? { id: provider } : undefined,
      models: {
        defaults: Object.fromEntries(
          Object.keys(CAST).flatMap((role) => (fields[role] ? [[role, [fields[role]]]] : [])),
        ),
      },
      budget: found && { limit: budget ? Number(budget) : null },
      checks: lines?.join() === found?.checks.join() ? undefined : lines,
    };
    setState({ busy: true });
    const job = plan ? { plan: pathIn(typed.trim(), plan), roles: staged ? undefined : rolesIn(fields) } : { task };
    await call('POST /runs', {}, { project: typed.trim(), ...job, config }).then(
      ({ runId }) => navigate(`/runs/${runId}`),
      (error) => setState({ error: messageOf(error) }),
    );
  }

  function pick(path = typed) {
    setTyped(path);
    setProject(path.trim());
    setPicking(false);
  }

  return (
    <Page title="New run">
      <Tabs label="Start from" tabs={SOURCES} current={fromFile ? 'file' : 'task'} />
      <div className="card p-5">
        <Form verb={state.busy ? 'Starting…' : 'Start the run'} onSubmit={start}>
          <div className="flex items-end gap-2 *:first:flex-1">
            <Field label="Repository">
              <input
                className="input font-mono"
                required
                list="projects"
                placeholder="The full path of a git repository"
                value={typed}
                onChange={({ target }) => setTyped(target.value)}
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
          {unfit && (
            <Note tone={fromFile ? 'warn' : 'bad'}>
              {fromFile ? `Only a workflow can run without a repository. ${unfit}` : unfit}
            </Note>
          )}
          {found?.warnings.map((text) => (
            <Note key={text} tone="warn">
              {text}
            </Note>
          ))}
          {fromFile ? (
            <PlanFile outline={outline} suggestions={found?.plans ?? []} />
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
          {found && (
            <div key={found.dir} className="grid gap-3 border-t pt-4 sm:grid-cols-3">
              <Field label="Provider">
                <select name="provider" className="input">
                  <option value="">
                    {found.provider
                      ? `Default (${found.provider})`
                      : found.providers.length > 0
                        ? 'The first installed'
                        : 'None is installed'}
                  </option>
                  {found.providers.map(({ id, name }) => (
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
                  defaultValue={found.budget ?? ''}
                  placeholder="No limit"
                />
              </Field>
              <div className="max-sm:hidden" />
              {Object.entries(staged ? {} : fromFile ? ROLES : CAST).map(([role, label]) => (
                <Field key={role} label={fromFile ? label : `${label}: model`}>
                  <input name={role} className="input" placeholder="provider:model:effort" />
                </Field>
              ))}
              <div className="sm:col-span-3" hidden={staged}>
                <Field
                  label={found.detected ? 'Checks (detected)' : 'Checks'}
                  hint={`One command a line. Work lands only when all pass.${found.setup ? ` Set-up: ${found.setup}` : ''}`}
                >
                  <textarea
                    name="checks"
                    className="input font-mono"
                    rows={2}
                    defaultValue={found.checks.join('\n')}
                    placeholder="None found yet, so work lands unchecked"
                  />
                </Field>
              </div>
            </div>
          )}
          {state.error && <Note tone="bad">{state.error}</Note>}
        </Form>
      </div>
      {picking && <FolderPicker start={found?.dir} onPick={pick} />}
    </Page>
  );
}
