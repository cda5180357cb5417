import { clock, dotted } from '../../core/base/text.ts';
import { expiryOf } from '../../core/state/lock.ts';
import { agentsOf } from '../../core/state/run.ts';
import { useRun } from '../run/context.ts';
import { Button, Card, Empty } from '../ui/primitives.tsx';

export function LocksAndTimers() {
  const { run, now, replaying, sendCommand } = useRun();
  const timers = agentsOf(run).flatMap(({ id, timers }) =>
    Array.from(timers.values(), (timer) => ({ ...timer, agentId: id })),
  );
  const row = (key: string, name: string, details: string, action: string, act: () => unknown) => (
    <li key={key} className="row py-1 pr-1.5">
      <span className="truncate font-mono text-xs">{name}</span>
      <span className="flex-1 truncate text-muted text-xs">{details}</span>
      {!replaying && (
        <Button kind="quiet" onClick={act}>
          {action}
        </Button>
      )}
    </li>
  );
  return (
    <div className="grid items-start gap-4 md:grid-cols-2">
      <Card title="Locks">
        {run.locks.size === 0 && <Empty>No file is locked.</Empty>}
        <ul className="divide-y">
          {Array.from(run.locks.values(), (lock) => {
            const expiry = expiryOf(run, lock);
            const details = dotted(lock.holder, expiry ? `expires in ${clock(expiry - now)}` : 'in use', lock.reason);
            return row(lock.path, lock.path, details, 'Unlock', () =>
              sendCommand('unlock_file', { filePath: lock.path }),
            );
          })}
        </ul>
      </Card>
      <Card title="Timers">
        {timers.length === 0 && <Empty>No timer is set.</Empty>}
        <ul className="divide-y">
          {timers.map(({ agentId, label, dueAt, everyMs, message }) =>
            row(
              agentId + label,
              label,
              dotted(agentId, `in ${clock(dueAt - now)}`, everyMs ? 'repeats' : '', message),
              'Cancel',
              () => sendCommand('cancel_timer', { agentId, label }),
            ),
          )}
        </ul>
      </Card>
    </div>
  );
}
