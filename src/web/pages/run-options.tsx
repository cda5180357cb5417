import { warningAboutModel } from '../../core/base/models.ts';
import type { Api } from '../../server/api.ts';
import { itemsOf } from '../ui/items.ts';
import { Button, Field } from '../ui/primitives.tsx';
import { checksIn, hasSeveralLines } from './checks-field.ts';
import { editRunDraft, type RunDraft, useRunDraft } from './run-draft.ts';

type Preview = Api['GET /preview'];
export type RunKind = 'crew' | 'prd' | 'list' | 'workflow';

/** The labels of the fields for models, by role. A workflow's file has its own models and checks. */
const MODEL_FIELDS: Record<RunKind, Record<string, string>> = {
  crew: { lead: 'Lead: model', developer: 'Developers: model', 'code-reviewer': 'Reviewers: model' },
  prd: { planner: 'Planner', executor: 'Executor', reviewer: 'Reviewers, with commas between' },
  list: { executor: 'Executor', reviewer: 'Reviewers, with commas between' },
  workflow: {},
};

export const optionsOf = (kind: RunKind) => [
  'provider',
  'budget',
  ...(kind === 'workflow' ? [] : ['checks', 'bestOf']),
  ...Object.keys(MODEL_FIELDS[kind]),
];

/** A PRD's planner and executor have one model. Every other role takes a list. */
const modelsIn = (text = '', role: string, kind: RunKind) =>
  kind === 'crew' || role === 'reviewer' ? itemsOf(text, ',') : text.trim();

/** What each option's field holds until it is changed. The others are empty, and name their default in other ways. */
const defaultsOf = (preview?: Preview): RunDraft => ({
  budget: preview?.budget?.toString(),
  bestOf: preview?.bestOf.toString(),
  checks: preview?.checks.join('\n'),
});

/** The options that apply to this kind of run and differ from the project's own. */
function changedOptions(draft: RunDraft, kind: RunKind, preview?: Preview): RunDraft {
  const defaults = defaultsOf(preview);
  const tidy = (text = '') => itemsOf(text).join('\n');
  const isChanged = (name: string) => draft[name] !== undefined && tidy(draft[name]) !== tidy(defaults[name]);
  return Object.fromEntries(optionsOf(kind).flatMap((name) => (isChanged(name) ? [[name, draft[name]]] : [])));
}

/** The part of the request that overrides the project's configuration. It holds only what the user has changed. */
export function overridesOf(draft: RunDraft, kind: RunKind, preview?: Preview) {
  const { provider, budget, checks, bestOf, ...models } = changedOptions(draft, kind, preview);
  const modelsByRole = Object.fromEntries(
    Object.entries(models).map(([role, text]) => [role, modelsIn(text, role, kind)]),
  );
  const hasModels = Object.keys(models).length > 0;
  return {
    ...(provider && { provider: { id: provider } }),
    ...(budget !== undefined && { budget: { limit: budget ? Number(budget) : null } }),
    ...(bestOf && { limits: { bestOf: Number(bestOf) } }),
    ...(checks !== undefined && { checks: checksIn(checks, preview?.checks) }),
    ...(hasModels && (kind === 'crew' ? { models: { defaults: modelsByRole } } : { roles: modelsByRole })),
  };
}

function defaultProviderLabel(preview?: Preview): string {
  if (!preview) return 'Default';
  if (preview.provider) return `Default (${preview.provider})`;
  return preview.providers.length > 0 ? 'The first installed' : 'None is installed';
}

function configuredModels(role: string, kind: RunKind, preview?: Preview): string {
  const byRole: Record<string, string | string[] | undefined> = {
    ...(kind === 'crew' ? preview?.models : preview?.roles),
  };
  const models = [byRole[role] ?? []].flat().join(', ');
  return models ? `Default (${models})` : 'provider:model:effort';
}

const modelWarnings = (models: string | string[], preview?: Preview): string | undefined =>
  preview &&
  [models || []]
    .flat()
    .flatMap((spec) => warningAboutModel(spec, preview.providerIds) ?? [])
    .join(' ');

function checksHint(preview?: Preview): string {
  const hints = [
    'One command a line. Work lands only when all pass.',
    preview?.checks.some(hasSeveralLines) && "The project's checks of several lines stay whole unless you change them.",
    preview?.setup && `Set-up: ${preview.setup}`,
  ];
  return hints.filter(Boolean).join(' ');
}

/** The fields for the provider, budget, models and checks. Each shows the project's own value until it is changed. */
export function RunOptions({ preview, kind }: { preview?: Preview; kind: RunKind }) {
  const draft = useRunDraft();
  const defaults = defaultsOf(preview);
  const changed = Object.keys(changedOptions(draft, kind, preview));
  const bind = (name: string) => ({
    className: `input ${changed.includes(name) ? 'border-accent' : ''}`,
    value: draft[name] ?? defaults[name] ?? '',
    onChange: ({ target: { value } }: { target: { value: string } }) =>
      editRunDraft({ [name]: value === (defaults[name] ?? '') ? undefined : value }),
  });
  const providers = new Map(preview?.providers.map(({ id, name }) => [id, name]));
  if (draft.provider && !providers.has(draft.provider)) providers.set(draft.provider, draft.provider);
  const undoChanges = () => editRunDraft(Object.fromEntries(optionsOf(kind).map((name) => [name, undefined])));
  return (
    <div className="grid gap-3 border-t pt-4 sm:grid-cols-3">
      <Field label="Provider">
        <select {...bind('provider')}>
          <option value="">{defaultProviderLabel(preview)}</option>
          {Array.from(providers, ([id, name]) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Budget in dollars">
        <input {...bind('budget')} type="number" min="0.01" step="any" placeholder={preview && 'No limit'} />
      </Field>
      {kind !== 'workflow' && (
        <Field label="Tries for each task">
          <input {...bind('bestOf')} type="number" min="1" max="8" title="Each try costs as much as the first" />
        </Field>
      )}
      {Object.entries(MODEL_FIELDS[kind]).map(([role, label]) => (
        <Field key={role} label={label} warning={modelWarnings(modelsIn(draft[role], role, kind), preview)}>
          <input {...bind(role)} placeholder={configuredModels(role, kind, preview)} />
        </Field>
      ))}
      {kind !== 'workflow' && (
        <div className="sm:col-span-3 [&_textarea]:font-mono">
          <Field
            label={preview?.detected && !changed.includes('checks') ? 'Checks (detected)' : 'Checks'}
            hint={checksHint(preview)}
          >
            <textarea {...bind('checks')} rows={2} placeholder={preview && 'None, so work lands unchecked'} />
          </Field>
        </div>
      )}
      {changed.length > 0 && (
        <div className="justify-self-start sm:col-span-3">
          <Button kind="quiet" onClick={undoChanges}>
            Use the project's settings
          </Button>
        </div>
      )}
    </div>
  );
}
