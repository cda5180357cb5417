import { Plus } from 'lucide-react';
import { useState } from 'react';
import { DEFAULT_LOOK } from '../../core/base/roles.ts';
import { useApi } from '../data/use-api.ts';
import { Badge, Button, Card, Loading, Warning } from '../ui/primitives.tsx';
import { ConfigForm } from './config-form.tsx';
import { type Role, RoleDialog } from './role-dialog.tsx';
import { warningAt } from './saving.ts';

export function Models() {
  const { data, error } = useApi('GET /roles');
  if (!data) return <Loading error={error} />;
  const keys = data.map(({ id, name, defaultModel }) => ({
    key: `models.defaults.${id}`,
    label: name,
    kind: 'commas' as const,
    hint: `By default: ${defaultModel ?? "the provider's own"}`,
  }));
  return <ConfigForm title="Each role's models, in order: provider:model:effort, …" keys={keys} />;
}

export function Roles() {
  const { data, error, reload } = useApi('GET /roles');
  const { data: settings } = useApi(
    'GET /settings',
    {},
    {},
    data?.map(({ defaultModel }) => defaultModel),
  );
  const [role, setRole] = useState<Partial<Role>>();
  return (
    <Card
      title="Roles"
      action={
        <Button kind="quiet" onClick={() => setRole(DEFAULT_LOOK)}>
          <Plus /> New role
        </Button>
      }
    >
      {!data && <Loading error={error} />}
      <div className="divide-y">
        {data?.map((each) => (
          <button
            key={each.id}
            type="button"
            className="row w-full flex-wrap gap-y-0 text-left hover:bg-hover"
            onClick={() => setRole(each)}
          >
            <span aria-hidden>{each.icon}</span>
            <span className="shrink-0 font-medium">{each.name}</span>
            <span className="flex-1 truncate text-muted">{each.description}</span>
            {each.custom && <Badge tone="accent">Yours</Badge>}
            <Warning text={warningAt(settings, `role ${each.id}`)} />
          </button>
        ))}
      </div>
      {role && <RoleDialog role={role} onChanged={reload} onClose={() => setRole(undefined)} />}
    </Card>
  );
}
