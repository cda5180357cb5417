import type { Api } from '../../server/api.ts';
import { call } from '../data/api.ts';
import { useApi } from '../data/use-api.ts';
import { Form } from '../ui/form.tsx';
import type { Fields } from '../ui/form-fields.ts';
import { itemsOf } from '../ui/items.ts';
import { Card, Field, Loading } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { saveSettings, warningAt } from './saving.ts';

export interface ConfigField {
  /** The path in the config file, with dots between its parts. */
  key: string;
  label: string;
  hint?: string;
  /** A list gives the choices. An empty one among them leaves the key out. */
  kind: 'number' | 'text' | 'lines' | 'commas' | readonly string[];
  /** A number is divided by this before it is shown. For example, 60000 shows milliseconds as minutes. */
  unit?: number;
}

/** Removes floating-point error, so that 0.1 * 3 is shown as 0.3. */
const roundFloat = (amount: number) => Number(amount.toPrecision(12));

function formatValue({ config }: Api['GET /settings'], { key, kind, unit = 1 }: ConfigField): string {
  const value = key
    .split('.')
    .reduce<unknown>((part, name) => Object.getOwnPropertyDescriptor(part ?? {}, name)?.value, config);
  if (Array.isArray(value)) return value.join(kind === 'lines' ? '\n' : ', ');
  return String(typeof value === 'number' ? roundFloat(value / unit) : (value ?? ''));
}

/**
 * Returns null, which restores the default, for an empty field. An empty list is stored as it is, unless it is a role's
 * list of models.
 */
function parseValue({ key, kind, unit = 1 }: ConfigField, text: string): unknown {
  const items = itemsOf(text, kind === 'lines' ? '\n' : ',');
  if (kind === 'lines' || kind === 'commas') return items.length === 0 && key.startsWith('models.') ? null : items;
  if (!text.trim()) return null;
  if (kind === 'number') {
    const amount = roundFloat(Number(text) * unit);
    // Durations are stored as whole milliseconds.
    return unit > 1 ? Math.ceil(amount) : amount;
  }
  return text === 'true' || text === 'false' ? text === 'true' : text.trim();
}

function FieldInput({
  field: { key, kind },
  value,
  readOnly,
}: {
  field: ConfigField;
  value: string;
  readOnly: boolean;
}) {
  const props = { name: key, className: 'input', defaultValue: value };
  if (kind === 'lines') return <textarea {...props} rows={4} />;
  if (typeof kind === 'string')
    return <input {...props} type={kind === 'number' ? kind : 'text'} step="any" readOnly={readOnly} />;
  return (
    <select {...props}>
      {kind.map((option) => (
        <option key={option} value={option}>
          {option || 'default'}
        </option>
      ))}
    </select>
  );
}

/** Edits keys of the user's config file. Only those that were changed are written. */
export function ConfigForm({ title, keys, onSaved }: { title: string; keys: ConfigField[]; onSaved?(): void }) {
  const { data, error, reload, setData } = useApi('GET /settings');
  const draftKey = `settings ${title}`;
  const { attempt, setProblems, errorAt, note } = useProblems(
    keys.map(({ key }) => key),
    draftKey,
  );
  if (!data) return <Loading error={error} />;
  async function readStored(): Promise<Fields> {
    const settings = await call('GET /settings');
    setData(settings);
    return Object.fromEntries(keys.map((field) => [field.key, formatValue(settings, field)]));
  }
  /** A draft that another tab has ended may have been saved there, so the values are loaded again. */
  function showStored(): void {
    setProblems([]);
    reload();
  }
  async function submit(_: Fields, edits: Fields): Promise<boolean> {
    const changes = keys
      .filter(({ key }) => key in edits)
      .map((field) => ({ path: field.key.split('.'), value: parseValue(field, edits[field.key] ?? '') }));
    const isSaved = await attempt(saveSettings(changes).then(setData));
    if (isSaved) onSaved?.();
    return isSaved;
  }
  return (
    <Card title={title}>
      <div className="p-4">
        <Form submitLabel="Save" draftKey={draftKey} readStored={readStored} onSubmit={submit} onDiscard={showStored}>
          <div className="grid gap-4 sm:grid-cols-2">
            {keys.map((field) => {
              const value = formatValue(data, field);
              const variable = data.setByEnvironment[field.key];
              return (
                <Field
                  key={`${field.key} ${value}`}
                  label={field.label}
                  hint={variable ? `Set by ${variable} in the server's environment. Change it there.` : field.hint}
                  error={errorAt(field.key, field.unit)}
                  warning={warningAt(data, field.key)}
                >
                  <FieldInput field={field} value={value} readOnly={variable !== undefined} />
                </Field>
              );
            })}
          </div>
          {note}
          <p className="break-all text-muted text-xs">Stored in {data.file}. A project's own file is laid over it.</p>
        </Form>
      </div>
    </Card>
  );
}
