import { clock, dotted } from '../../core/base/text.ts';
import type { Phase } from '../../core/state/task.ts';
import { useRun } from '../run/context.ts';
import { type Lane, Lanes } from '../time/lanes.tsx';
import { type Tone, timeOf } from '../ui/format.ts';

const PHASE_STYLE: Partial<Record<Phase, [string, Tone]>> = {
  working: ['Working', 'info'],
  submitted: ['Working', 'info'],
  review: ['In review', 'violet'],
  held: ['Waiting for you', 'warn'],
  queued: ['Checking', 'accent'],
  done: ['Done', 'ok'],
  failed: ['Failed', 'bad'],
};

export function Gantt({ onOpen }: { onOpen(id: string): void }) {
  const { run, history, now } = useRun();
  const lanes = new Map(Array.from(run.tasks.keys(), (id): [string, Lane] => [id, { id, bars: [], marks: [] }]));
  for (const { taskId, phase, attempt, start, end = now } of history.phases) {
    const [label = 'Waiting', tone] = PHASE_STYLE[phase] ?? [];
    const text = dotted(
      taskId,
      label,
      attempt > 1 && `attempt ${attempt}`,
      timeOf(start, true),
      end > start && clock(end - start),
    );
    if (tone && (phase === 'done' || phase === 'failed')) lanes.get(taskId)?.marks.push({ at: start, tone, text });
    else if (end > start) lanes.get(taskId)?.bars.push({ start, end, tone, text });
  }
  return (
    <Lanes
      lanes={[...lanes.values()]}
      onOpen={onOpen}
      legend={[...new Map(Object.values(PHASE_STYLE))]}
      idle="Waiting"
    />
  );
}
