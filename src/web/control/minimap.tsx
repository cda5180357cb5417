import { Link } from 'wouter';
import { shownRunStatus, shownStatus } from '../../views/summary.ts';
import { useRun } from '../run/context.ts';
import { colorOf, STATUS } from '../ui/format.ts';
import { type Link as Edge, useLayout } from '../ui/layout.ts';
import { Empty } from '../ui/primitives.tsx';

const [WIDTH, HEIGHT] = [92, 28];

export default function Minimap() {
  const { run, report } = useRun();
  const links = report.tasks.flatMap(({ id, dependsOn }) => dependsOn.map((need): Edge => [need, id]));
  const positions = useLayout(
    report.tasks.map(({ id }) => id),
    links,
    WIDTH,
    HEIGHT,
  );
  if (report.tasks.length === 0)
    return (
      <Empty>{shownRunStatus(report) === 'running' ? 'The lead is still planning.' : 'There are no tasks.'}</Empty>
    );
  if (positions.size === 0) return null;
  const at = (id: string) => positions.get(id) ?? { x: 0, y: 0 };
  const extent = (axis: 'x' | 'y', size: number, least: number) => {
    const used = Math.max(...Array.from(positions.values(), (position) => position[axis])) + size;
    return [Math.min(0, (used - least) / 2) - 2, Math.max(used, least) + 4];
  };
  const [[left, width], [top, height]] = [extent('x', WIDTH, 260), extent('y', HEIGHT, 150)];
  return (
    <Link href={`/runs/${run.id}/tasks/graph`} aria-label="Open the task graph" className="block size-full p-3.5">
      <svg
        role="img"
        aria-label="The task graph"
        viewBox={`${left} ${top} ${width} ${height}`}
        className="size-full max-h-56"
      >
        {links.slice(0, 2000).map(([from, to]) => {
          const [a, b] = [at(from), at(to)];
          const middle = (a.x + WIDTH + b.x) / 2;
          return (
            <path
              key={`${from} ${to}`}
              d={`M${a.x + WIDTH} ${a.y + HEIGHT / 2}C${middle} ${a.y + HEIGHT / 2} ${middle} ${b.y + HEIGHT / 2} ${b.x} ${b.y + HEIGHT / 2}`}
              fill="none"
              className="stroke-muted/50"
            />
          );
        })}
        {report.tasks.map((task) => {
          const { id } = task;
          const status = shownStatus(task);
          const color = colorOf(STATUS[status][1]);
          return (
            <svg key={id} {...at(id)} width={WIDTH} height={HEIGHT}>
              <title>{`${id}: ${STATUS[status][0]}`}</title>
              <rect
                x={0.5}
                y={0.5}
                width={WIDTH - 1}
                height={HEIGHT - 1}
                rx={6}
                stroke={color}
                strokeOpacity={0.5}
                fill={`color-mix(in srgb, ${color} 12%, var(--color-surface))`}
              />
              <text
                x="50%"
                y="50%"
                textAnchor="middle"
                dominantBaseline="central"
                fontSize={11}
                fontWeight={500}
                fill={color}
              >
                {id.length > 14 ? `${id.slice(0, 13)}…` : id}
              </text>
            </svg>
          );
        })}
      </svg>
    </Link>
  );
}
