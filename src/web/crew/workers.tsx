import { dotted, listed } from '../../core/base/text.ts';
import { agentsOn } from '../../core/rules/placement.ts';
import type { Api } from '../../server/api.ts';
import { useApi, usePolling } from '../data/use-api.ts';
import { useRun } from '../run/context.ts';
import type { Tone } from '../ui/format.ts';
import { Badge, Card } from '../ui/primitives.tsx';

type Worker = Api['GET /workers'][number];

const REFRESH_MS = 2000;

const STATE: Record<Worker['state'], [label: string, tone: Tone]> = {
  ready: ['Ready', 'ok'],
  draining: ['Draining', 'warn'],
  silent: ['Silent', 'warn'],
  lost: ['Lost', 'bad'],
  left: ['Left', 'muted'],
};

function WorkerRow({ id, name, providers, slots, free, state }: Worker) {
  const agents = agentsOn(useRun().run, id).map((agent) => agent.id);
  const [label, tone] = STATE[state];
  return (
    <li className="row">
      <div className="min-w-0 flex-1">
        <div className="truncate font-medium">{name}</div>
        <div className="truncate text-muted text-xs">{dotted(providers.join(', '), listed(agents, 8))}</div>
      </div>
      {state === 'ready' && (
        <span className="text-muted text-xs tabular-nums">
          {free} of {slots} free
        </span>
      )}
      <Badge tone={tone}>{label}</Badge>
    </li>
  );
}

/**
 * The cluster's workers, each with its agents in this run. Heartbeats are not in the journal, so the list is polled,
 * and is hidden in a replay.
 */
export function Workers() {
  const { replaying } = useRun();
  const loaded = useApi(replaying ? undefined : 'GET /workers');
  const { data: workers = [] } = loaded;
  usePolling(loaded, REFRESH_MS);
  if (workers.length === 0) return null;
  return (
    <Card title="Workers">
      <ul className="divide-y">
        {workers.map((worker) => (
          <WorkerRow key={worker.id} {...worker} />
        ))}
      </ul>
    </Card>
  );
}
