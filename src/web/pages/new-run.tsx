import { useEffect, useState } from 'react';
import { useLocation } from 'wouter';
import { AdapterMissing, type AdapterOffer } from '../../protocol/adapter.ts';
import { call } from '../data/api.ts';
import { rememberVisit, usePrefs } from '../data/prefs.ts';
import { useSummaries } from '../data/summaries.ts';
import { toast } from '../data/toasts.ts';
import { useApi } from '../data/use-api.ts';
import { afterClick } from '../ui/clicks.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { useIsMounted } from '../ui/mounted.ts';
import { Button, Field, Note, Page } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { useQuery } from '../ui/query.ts';
import { Tabs } from '../ui/tabs.tsx';
import { FolderPicker } from './folder-picker.tsx';
import { forgeRequestOf, PullRequestField } from './forge-fields.tsx';
import { InstallAdapter } from './install-adapter.tsx';
import { fileRequestOf, PlanFile, readOutline, runsWithoutPlanner, useOutline } from './plan-file.tsx';
import { attachmentsOfRun, RunAttachments } from './run-attachments.tsx';
import {
  clearRunDraft,
  dismissMayHaveStarted,
  editRunDraft,
  type RunDraft,
  sendRunDraft,
  useIsRunDraftBegun,
  useMayHaveStarted,
  useRunDraft,
} from './run-draft.ts';
import { optionsOf, overridesOf, type RunKind, RunOptions } from './run-options.tsx';
import { TaskFields, taskRequestOf } from './task-fields.tsx';

const SOURCES = [
  { id: 'task', label: 'A task', href: '/new', fields: ['task', 'startsAtOnce'] },
  { id: 'issue', label: 'An issue', href: '/new?from=issue', fields: ['issue', 'issueNote', 'startsAtOnce'] },
  { id: 'file', label: 'A PRD or plan', href: '/new?from=file', fields: ['plan', 'tag', 'withoutPlanner'] },
];

const sourceNamed = (name: string | null) => SOURCES.find(({ id }) => id === name)?.id ?? 'task';

/** The fields of the draft that a run of this kind, started from this tab, uses. */
const fieldsOf = (source: string, kind: RunKind): string[] => [
  ...(SOURCES.find(({ id }) => id === source)?.fields ?? []),
  ...optionsOf(kind),
  ...(kind === 'workflow' ? [] : ['pr']),
];

/** Start may be pressed before the file has been read, while the form still shows options that a workflow would ignore. */
async function refuseOptionsOfOtherKind(dir: string, draft: RunDraft, shown: RunKind): Promise<void> {
  const isIgnored = (name: string) => draft[name] !== undefined && !optionsOf('workflow').includes(name);
  if (optionsOf(shown).some(isIgnored) && (await readOutline(dir, draft)).kind === 'workflow')
    throw new Error(
      'That file is a workflow, which does not take all the options that you set. Start again to run it without those.',
    );
}

/** The repository in the form. One that a link names goes into the draft and out of the address, so it counts once. */
function useTypedPath(): string {
  const [search, setSearch] = useQuery();
  const linked = search.get('project');
  const { project: typed } = useRunDraft();
  const isBegun = useIsRunDraftBegun();
  useEffect(() => {
    if (linked === null) return;
    editRunDraft({ project: linked });
    setSearch({ project: '' }, { replace: true });
  }, [linked, setSearch]);
  const [recent = ''] = useState(usePrefs.getState().recent[0]);
  // What the user has entered is for the repository that the form showed, whichever they visit later.
  const lacksProject = isBegun && linked === null && typed === undefined;
  useEffect(() => void (lacksProject && editRunDraft({ project: recent })), [lacksProject, recent]);
  return linked ?? typed ?? recent;
}

/**
 * What a run in the repository would start with. `project` follows the field, which another tab may change too, unless the
 * user is typing there. There is no preview meanwhile, since it would show another repository's settings.
 */
function usePreview(typedPath: string) {
  const [project, setProject] = useState(typedPath);
  const [isTyping, setTyping] = useState(false);
  const isPreviewed = project === typedPath;
  if (!isTyping && !isPreviewed) setProject(typedPath);
  const { data, error } = useApi(project ? 'GET /preview' : undefined, {}, { project });
  /** Start may be pressed before there is a preview. A folder that has none is refused then, or runs a workflow. */
  async function awaitPreview() {
    if (isPreviewed && (data || error)) return data;
    return call('GET /preview', {}, { project: typedPath }).catch(() => undefined);
  }
  return {
    project,
    isPreviewed,
    preview: isPreviewed ? data : undefined,
    previewError: error,
    awaitPreview,
    setTyping,
  };
}

const PreviewNotes = ({ error, warnings, fromFile }: { error?: string; warnings?: string[]; fromFile: boolean }) => (
  <>
    {error && (
      <Note tone={fromFile ? 'warn' : 'bad'}>{fromFile ? `${error} (A workflow needs no repository.)` : error}</Note>
    )}
    {warnings?.map((text) => (
      <Note key={text} tone="warn">
        {text}
      </Note>
    ))}
  </>
);

const MayHaveStarted = ({ isHidden }: { isHidden?: boolean }) =>
  useMayHaveStarted() &&
  !isHidden && (
    <Note tone="warn">
      No answer came when you last pressed Start. The run may have started, so look at Home first.{' '}
      <button type="button" className="underline" onClick={dismissMayHaveStarted}>
        I have looked
      </button>
    </Note>
  );

export default function NewRun() {
  const [, navigate] = useLocation();
  const [search] = useQuery();
  const projects = useSummaries((summaries) => summaries.projects);
  const draft = useRunDraft();
  const typedPath = useTypedPath();
  const { project, isPreviewed, preview, previewError, awaitPreview, setTyping } = usePreview(typedPath.trim());
  const source = sourceNamed(search.get('from'));
  const fromFile = source === 'file';
  const [picking, setPicking] = useState(false);
  const [state, setState] = useState<{ busy?: boolean; offer?: AdapterOffer }>({});
  const { attempt, setProblems, errorAt, noteWithout } = useProblems(['project', 'task', 'issue']);
  const isMounted = useIsMounted();
  const outline = useOutline(project, fromFile);
  const fileKind = runsWithoutPlanner(draft, outline.data) ? 'list' : (outline.data?.kind ?? 'prd');
  const kind = fromFile ? fileKind : 'crew';

  // A refusal is about the form as it was sent.
  const form = JSON.stringify([source, draft]);
  useEffect(() => void (form && setProblems([])), [form, setProblems]);

  async function requestRun(): Promise<void> {
    const dir = typedPath.trim();
    if (fromFile && !outline.data) await refuseOptionsOfOtherKind(dir, draft, kind);
    const job = fromFile ? fileRequestOf(dir, draft, outline.data) : taskRequestOf(draft);
    const config = overridesOf(draft, kind, await awaitPreview());
    const attachments = await attachmentsOfRun();
    const request = { project: dir, ...job, attachments, config, ...forgeRequestOf(draft, source, kind) };
    const { runId, project: started } = await sendRunDraft(call('POST /runs', {}, request));
    if (isMounted()) navigate(`/runs/${runId}`);
    else toast('Your run has started.', 'ok', `/runs/${runId}`);
    rememberVisit(started);
    clearRunDraft(draft, fieldsOf(source, kind), attachments);
  }

  function offerAdapter(error: unknown): void {
    if (!(error instanceof AdapterMissing && isMounted())) throw error;
    setState({ offer: error.offer });
  }

  async function start() {
    if (state.busy) return;
    setState({ busy: true });
    if (!(await attempt(requestRun().catch(offerAdapter)))) setState({});
  }

  function pick(path = typedPath) {
    editRunDraft({ project: path });
    setTyping(false);
    setPicking(false);
  }

  return (
    <Page title="New run">
      <Tabs label="Start from" tabs={SOURCES} current={source} />
      <div className="card p-5">
        <Form submitLabel={state.busy ? 'Starting…' : 'Start the run'} onSubmit={start}>
          <div className="flex items-end gap-2 *:first:flex-1">
            <Field label="Repository" error={previewError ? undefined : errorAt('project')}>
              <input
                className="input font-mono"
                required
                list="projects"
                placeholder="The full path of a git repository"
                value={typedPath}
                onChange={({ target }) => {
                  setTyping(true);
                  editRunDraft({ project: target.value });
                }}
                onBlur={() => afterClick(() => setTyping(false))}
              />
            </Field>
            <Button onClick={() => setPicking(true)}>Browse…</Button>
            <datalist id="projects">
              {projects.map(({ dir }) => (
                <option key={dir} value={dir} />
              ))}
            </datalist>
          </div>
          {/* If these went only when the field is left, Start would move away under the click that leaves it. */}
          {isPreviewed && <PreviewNotes error={previewError} warnings={preview?.warnings} fromFile={fromFile} />}
          {fromFile ? (
            <PlanFile outline={outline} suggestions={preview?.plans ?? []} />
          ) : (
            <TaskFields fromIssue={source === 'issue'} errorAt={errorAt} />
          )}
          {fromFile && <RunAttachments />}
          <RunOptions preview={preview} kind={kind} />
          <PullRequestField kind={kind} />
          {noteWithout([previewError, outline.error])}
          <MayHaveStarted isHidden={state.busy} />
        </Form>
      </div>
      {state.offer && (
        <Dialog title={`Install the adapter for ${state.offer.name}?`} onClose={() => setState({})}>
          <InstallAdapter
            offer={state.offer}
            label="Install and start"
            onInstalled={start}
            onCancel={() => setState({})}
          />
        </Dialog>
      )}
      {picking && <FolderPicker start={typedPath.trim()} onPick={pick} />}
    </Page>
  );
}
