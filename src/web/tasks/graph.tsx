import { criticalPath } from '../../core/state/graph.ts';
import { shownStatus } from '../../views/summary.ts';
import { useRun } from '../run/context.ts';
import { Canvas } from '../ui/canvas.tsx';
import type { Link } from '../ui/layout.ts';
import { Status } from '../ui/primitives.tsx';

export default function Graph({ onOpen }: { onOpen(id: string): void }) {
  const { run, report } = useRun();
  const path = criticalPath(run);
  const critical = path.length > 1 ? path : [];
  const boxes = report.tasks.map(({ id, title, agentId, role, ...task }) => ({
    id,
    content: (
      <button
        type="button"
        onClick={() => onOpen(id)}
        className={`card flex size-full flex-col justify-between p-2.5 text-left text-text ${critical.includes(id) ? 'border-accent' : ''}`}
      >
        <span className="line-clamp-2 font-medium leading-tight">{title}</span>
        <span className="flex w-full items-center justify-between gap-2">
          <span className="truncate text-muted text-xs">{agentId ?? role}</span>
          <Status of={shownStatus(task)} />
        </span>
      </button>
    ),
  }));
  const links = report.tasks.flatMap(({ id, dependsOn }) => dependsOn.map((need): Link => [need, id]));
  return (
    <Canvas
      boxes={boxes}
      links={links}
      isHighlighted={([from, to]) => critical.includes(from) && critical[critical.indexOf(from) + 1] === to}
    />
  );
}
