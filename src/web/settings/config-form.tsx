import type { Api } from '../../server/api.ts';
import { attempt, call, useLoad } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { Form } from '../ui/dialog.tsx';
import { Card, Field, Loading } from '../ui/parts.tsx';

export interface Key {
  /** Dotted, as in the config file. */
  key: string;
  label: string;
  hint?: string;
  kind: 'number' | 'text' | 'lines' | 'commas' | readonly string[];
  /** A number is shown divided by this, as minutes for milliseconds. */
  unit?: number;
}

/** Without the dust of multiplying fractions. */
const tidy = (amount: number) => Number(amount.toPrecision(12));

function shown({ config }: Api['GET /settings'], { key, kind, unit = 1 }: Key): string {
  const value = key
    .split('.')
    .reduce<unknown>((part, name) => (part as Record<string, unknown> | undefined)?.[name], config);
  if (Array.isArray(value)) return value.join(kind === 'lines' ? '\n' : ', ');
  return String(typeof value === 'number' ? tidy(value / unit) : (value ?? ''));
}

/** An empty list is a value, except for a role's models; any other empty field goes back to its default. */
function read({ key, kind, unit }: Key, text: string): unknown {
  const items = text.split(kind === 'lines' ? '\n' : ',').flatMap((item) => item.trim() || []);
  if (kind === 'lines' || kind === 'commas') return items.length === 0 && key.startsWith('models.') ? null : items;
  if (!text.trim()) return null;
  if (kind === 'number') return tidy(Number(text) * (unit ?? 1));
  return text === 'true' || text === 'false' ? text === 'true' : text.trim();
}

export async function save(changes: { path: string[]; value: unknown }[]): Promise<boolean> {
  const saved = await attempt(call('POST /settings', {}, { changes }));
  if (saved) toast('Saved. New and resumed runs follow it.');
  return saved !== undefined;
}

/** Edits keys of the user's config file. Only those that were changed are written. */
export function ConfigForm({ title, keys }: { title: string; keys: Key[] }) {
  const { data, error, reload } = useLoad('GET /settings');
  if (!data) return <Loading error={error} />;
  const submit = (fields: Record<string, string>) =>
    save(
      keys
        .filter((each) => fields[each.key] !== shown(data, each))
        .map((each) => ({ path: each.key.split('.'), value: read(each, fields[each.key] ?? '') })),
    ).then(reload);
  return (
    <Card title={title}>
      <div className="p-4">
        <Form verb="Save" onSubmit={submit}>
          <div className="grid gap-4 sm:grid-cols-2">
            {keys.map((each) => {
              const { key, kind, label, hint } = each;
              const field = { name: key, className: 'input', defaultValue: shown(data, each) };
              return (
                <Field key={key + field.defaultValue} label={label} hint={hint}>
                  {typeof kind !== 'string' ? (
                    <select {...field}>
                      {kind.map((option) => (
                        <option key={option}>{option}</option>
                      ))}
                    </select>
                  ) : kind === 'lines' ? (
                    <textarea {...field} rows={4} />
                  ) : (
                    <input {...field} type={kind === 'number' ? kind : 'text'} step="any" />
                  )}
                </Field>
              );
            })}
          </div>
          <p className="break-all text-muted text-xs">Stored in {data.file}. A project's own file is laid over it.</p>
        </Form>
      </div>
    </Card>
  );
}
