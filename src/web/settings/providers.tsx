import { useApi } from '../data/api.ts';
import { ProviderStatus } from '../pages/guide.tsx';
import { Form } from '../ui/dialog.tsx';
import { Button, Card, Field } from '../ui/primitives.tsx';
import { ConfigForm, save } from './config-form.tsx';

export function Providers() {
  const { data, reload } = useApi('GET /settings');
  const add = ({ id = '', command, args = '' }: Record<string, string>) =>
    save([
      { path: ['providers', id.trim(), 'command'], value: command },
      { path: ['providers', id.trim(), 'args'], value: args.split('\n').flatMap((arg) => arg.trim() || []) },
    ]).then(reload);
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
            <li key={id} className="row py-1 pr-1.5">
              <span className="font-medium">{id}</span>
              <code className="flex-1 truncate text-muted text-xs">{[command, ...(args ?? [])].join(' ')}</code>
              <Button kind="quiet" onClick={() => save([{ path: ['providers', id], value: null }]).then(reload)}>
                Remove
              </Button>
            </li>
          ))}
        </ul>
        <div className="p-4">
          <Form submitLabel="Add or change" onSubmit={add}>
            <div className="grid gap-4 sm:grid-cols-3">
              <Field label="Id">
                <input name="id" className="input" required />
              </Field>
              <Field label="Command" hint="It must start an ACP agent.">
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
