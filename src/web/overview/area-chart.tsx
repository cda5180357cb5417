import { clock, short } from '../../core/base/text.ts';
import { elapsedAt } from '../../core/state/breaks.ts';
import { useRun } from '../run/context.ts';
import { colorOf, type Tone } from '../ui/format.ts';
import { Legend } from '../ui/primitives.tsx';

const STEPS = 300;
/** The last values may come at the very end, so these steps are kept for them. */
const LAST_STEPS = 6;

/** A stacked step chart over the run's elapsed time. */
export function AreaChart({
  label,
  series,
  points,
}: {
  label: string;
  series: [name: string, tone: Tone][];
  points: { at: number; values: number[] }[];
}) {
  const { run, now } = useRun();
  const length = Math.max(1, elapsedAt(run, now));
  const steps = [
    ...new Map(
      points.map(({ at, values }) => [Math.round((elapsedAt(run, at) / length) * (STEPS - LAST_STEPS)), values]),
    ),
  ];
  const upTo = (values: number[], count: number) => values.slice(0, count).reduce((sum, value) => sum + value, 0);
  const most = Math.max(1, ...steps.map(([, values]) => upTo(values, series.length)));
  const outline = (count: number) =>
    `M0 100${steps.map(([x, values]) => `H${x}V${100 - (upTo(values, count) / most) * 100}`).join('')}H${STEPS}V100Z`;
  return (
    <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1 p-3.5 text-muted text-xs tabular-nums">
      <div className="flex flex-col justify-between text-right">
        <span>{short(most)}</span>
        <span>0</span>
      </div>
      <svg
        role="img"
        aria-label={label}
        viewBox={`0 0 ${STEPS} 100`}
        preserveAspectRatio="none"
        className="h-36 w-full border-b border-l"
      >
        {series
          .map(([name, tone], i) => (
            <path
              key={name}
              d={outline(i + 1)}
              fill={`color-mix(in srgb, ${colorOf(tone)} ${tone === 'muted' ? 25 : 70}%, var(--color-surface))`}
            />
          ))
          .reverse()}
      </svg>
      <div className="col-start-2 flex justify-between gap-3">
        <span>0:00</span>
        {series.length > 1 && <Legend of={series} />}
        <span>{clock(length)}</span>
      </div>
    </div>
  );
}
