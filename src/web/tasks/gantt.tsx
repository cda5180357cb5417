import { clock, dotted } from '../../core/base/text.ts';
import { periodsGoing, timeGoing } from '../../core/state/breaks.ts';
import type { Phase } from '../../core/state/task.ts';
import type { PhaseSpan } from '../../views/history.ts';
import { useRun } from '../run/context.ts';
import { type Lane, Lanes } from '../timeline/lanes.tsx';
import { type Tone, timeOf } from '../ui/format.ts';

const PHASE_STYLE: Partial<Record<Phase | NonNullable<PhaseSpan['workedOnBy']>, [string, Tone]>> = {
  user: ['With its author', 'info'],
  candidates: ['With its author', 'info'],
  working: ['With its author', 'info'],
  submitted: ['With its author', 'info'],
  review: ['In review', 'violet'],
  held: ['Waiting for a decision', 'warn'],
  queued: ['Checking', 'accent'],
  done: ['Done', 'ok'],
  failed: ['Failed', 'bad'],
};

const WORKED_ON_BY = { user: 'taken over by you', candidates: 'as candidates' };

/** Work stands still during the run's breaks, but waiting and the user's own work go on. */
const goesOnInBreaks = ({ phase, workedOnBy }: PhaseSpan) =>
  phase === 'held' || (phase === 'open' && workedOnBy !== 'candidates');

export function Gantt({ onOpen }: { onOpen(id: string): void }) {
  const { run, history, now } = useRun();
  const lanes = new Map(Array.from(run.tasks.keys(), (id): [string, Lane] => [id, { id, bars: [], marks: [] }]));
  for (const span of history.phases) {
    const { taskId, phase, workedOnBy, attempt, start, end = now } = span;
    const [label = 'Waiting', tone] = PHASE_STYLE[workedOnBy ?? phase] ?? [];
    const breaks = goesOnInBreaks(span) ? [] : run.breaks;
    const text = dotted(
      taskId,
      label,
      workedOnBy && WORKED_ON_BY[workedOnBy],
      attempt > 1 && `attempt ${attempt}`,
      timeOf(start, true),
      end > start && clock(timeGoing(breaks, start, end)),
    );
    if (tone && (phase === 'done' || phase === 'failed')) lanes.get(taskId)?.marks.push({ at: start, tone, text });
    else lanes.get(taskId)?.bars.push(...periodsGoing(breaks, start, end).map((period) => ({ ...period, tone, text })));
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
