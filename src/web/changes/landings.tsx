import type { Task } from '../../core/state/task.ts';
import { useRun } from '../run/context.ts';
import { Tabs } from '../ui/tabs.tsx';

const LATEST = 'latest';

/** For a task that was reopened, links to the diff of each earlier landing and to that of its latest work. */
export function Landings({ task, shown = LATEST }: { task: Task; shown?: string }) {
  const { run } = useRun();
  if (!task.earlierCommits) return null;
  const hrefOf = (query: object) => `/runs/${run.id}/changes?${new URLSearchParams({ task: task.id, ...query })}`;
  const tabs = [
    ...task.earlierCommits.map((id) => ({ id, label: `Landed as ${id.slice(0, 7)}`, href: hrefOf({ landed: id }) })),
    { id: LATEST, label: 'Since it was reopened', href: hrefOf({}) },
  ];
  return (
    <div className="grid shrink-0 px-3 pt-3">
      <Tabs label="Landings" tabs={tabs} current={shown} />
    </div>
  );
}
