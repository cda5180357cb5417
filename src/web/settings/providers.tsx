import { InvalidValues } from '../../core/base/problems.ts';
import { isBlank, listed } from '../../core/base/text.ts';
import { useApi } from '../data/use-api.ts';
import { ProviderStatus } from '../pages/guide.tsx';
import { ask } from '../ui/ask.tsx';
import { Form } from '../ui/form.tsx';
import { itemsOf } from '../ui/items.ts';
import { Button, Card, Field, Warning } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';
import { ConfigForm } from './config-form.tsx';
import { saveSettings, warningAt } from './saving.ts';

const DRAFT_KEY = 'new provider';

export function Providers() {
  const { data, reload } = useApi('GET /settings');
  const { attempt, setProblems, errorAt, note } = useProblems(['id', 'command'], DRAFT_KEY);
  async function add({ id = '', command = '', args = '' }: Record<string, string>) {
    const blank = Object.entries({ id, command }).filter(([, text]) => isBlank(text));
    if (blank.length > 0) return setProblems(blank.map(([key]) => ({ key, message: 'It may not be empty.' })));
    const exists = data?.providers.some((provider) => provider.id === id.trim());
    const replacing = {
      title: `Change ${id}?`,
      submitLabel: 'Change',
      text: 'Its command and arguments are replaced.',
    };
    if (exists && (await ask(replacing)) === undefined) return false;
    const changes = [
      { path: ['providers', id.trim(), 'command'], value: command.trim() },
      { path: ['providers', id.trim(), 'args'], value: itemsOf(args) },
    ];
    if (!(await attempt(saveSettings(changes)))) return false;
    reload();
    return true;
  }
  async function remove(id: string) {
    const text = 'All of its keys are removed from your config file, also those that you wrote there by hand.';
    if ((await ask({ title: `Remove ${id}?`, submitLabel: 'Remove', text })) === undefined) return;
    const removal = saveSettings([{ path: ['providers', id], value: null }]).catch((error) => {
      if (!(error instanceof InvalidValues)) throw error;
      const keys = listed(error.problems.map(({ key }) => (key === 'provider.id' ? 'the default provider' : key)));
      throw new Error(`${id} is still named as ${keys}. Change that first.`);
    });
    if (await attempt(removal, { sendsDraft: false })) reload();
  }
  return (
    <>
      <ProviderStatus key={JSON.stringify(data?.providers ?? [])} />
      <ConfigForm
        title="Which is used"
        keys={[
          {
            key: 'provider.id',
            label: 'Default provider',
            kind: 'text',
            hint: 'Empty means the first that is installed.',
          },
          {
            key: 'provider.mix',
            label: 'Mix providers',
            kind: ['false', 'true'],
            hint: 'Lets each role use whichever provider has the model it prefers.',
          },
        ]}
      />
      <Card title="Your own agents">
        <ul className="divide-y border-b empty:hidden">
          {data?.providers.map(({ id, command, args }) => (
            <li key={id} className="row flex-wrap gap-y-0 py-1 pr-1.5">
              <span className="font-medium">{id}</span>
              <code className="flex-1 truncate text-muted text-xs">{[command, ...(args ?? [])].join(' ')}</code>
              <Button kind="quiet" onClick={() => remove(id)}>
                Remove
              </Button>
              <Warning text={warningAt(data, `providers.${id}`)} />
            </li>
          ))}
        </ul>
        <div className="p-4">
          <Form submitLabel="Add or change" draftKey={DRAFT_KEY} onSubmit={add} onDiscard={() => setProblems([])}>
            {note}
            <div className="grid gap-4 sm:grid-cols-3">
              <Field label="Id" error={errorAt('id')}>
                <input
                  name="id"
                  className="input"
                  pattern="[^:,]{1,200}"
                  title="Up to 200 characters, with no colon or comma"
                  required
                />
              </Field>
              <Field label="Command" hint="It must start an ACP agent." error={errorAt('command')}>
                <input name="command" className="input font-mono" required />
              </Field>
              <Field label="Arguments" hint="One a line.">
                <textarea name="args" rows={1} className="input font-mono" />
              </Field>
            </div>
          </Form>
        </div>
      </Card>
    </>
  );
}
