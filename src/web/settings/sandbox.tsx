import { describeSandbox } from '../../core/base/sandbox.ts';
import { useApi } from '../data/use-api.ts';
import { Badge, Button, Card, Loading } from '../ui/primitives.tsx';
import { type ConfigField, ConfigForm } from './config-form.tsx';

const FIELDS: ConfigField[] = [
  {
    key: 'sandbox.write',
    label: 'Also write',
    kind: 'lines',
    hint: 'One path a line, such as ~/.local/share/my-tool. It must exist.',
  },
  {
    key: 'sandbox.read',
    label: 'Also read',
    kind: 'lines',
    hint: 'Paths that the mode hides, such as ~/.aws under strict.',
  },
  {
    key: 'sandbox.mode',
    label: 'Mode',
    kind: ['', 'protect', 'strict', 'off'],
    hint: "protect: your checkout and Flightdeck's own files are safe. strict: little but the worktree can be written, and credentials are hidden. The default is protect where the sandbox works; a mode that you choose stops runs where it does not.",
  },
];

const PROMISES = {
  protect: "Agents and checks can't write your checkout, or read Flightdeck's own files. The network is not confined.",
  strict: 'Agents and checks can write only their worktree, temporary files and caches. The network is not confined.',
  off: 'Agents and checks can write wherever you can.',
};

export function Sandbox() {
  const { data, error, reload } = useApi('GET /sandbox');
  return (
    <>
      <Card
        title="On this machine"
        action={
          <Button kind="quiet" onClick={reload}>
            Try again
          </Button>
        }
      >
        {data ? (
          <div className="grid justify-items-start gap-2 p-4">
            <Badge tone={data.active ? 'ok' : 'warn'}>Sandbox: {describeSandbox(data)}</Badge>
            <p className="select-text text-muted">{data.problem ?? PROMISES[data.mode]}</p>
          </div>
        ) : (
          <Loading error={error} />
        )}
      </Card>
      <ConfigForm title="Sandbox" keys={FIELDS} onSaved={reload} />
    </>
  );
}
