import { clock, plural } from '../../../core/base/text.ts';
import { money } from '../../../core/state/spend.ts';
import { line, series, toned } from '../line.ts';
import { isRunning, lengthOf } from '../state.ts';
import { markOf, type Panel, type Scene } from './panel.ts';

export function receipt({ pane: { receipt: turn }, now }: Scene): Panel | undefined {
  if (!turn) return undefined;
  const brief = series(
    line(markOf(turn), ` ${clock(lengthOf(turn, now))}`),
    plural(turn.agents.length, 'agent'),
    plural(turn.edits, 'edit'),
    toned(turn.errors > 0 ? 'bad' : undefined, plural(turn.errors, 'error')),
    turn.cost && money(turn.cost),
  );
  return { tone: 'good', note: line(isRunning(turn) ? 'this turn' : 'last turn'), body: [brief], brief };
}
