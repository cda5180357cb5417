import { clock, plural } from '../../../core/base/text.ts';
import { money } from '../../../core/state/spend.ts';
import { joinWithDots, line, toned } from '../line.ts';
import { durationOf, isRunning } from '../state.ts';
import { type Panel, type PanelContext, statusMark } from './panel.ts';

export function receiptPanel({ pane: { receipt: turn }, now }: PanelContext): Panel | undefined {
  if (!turn) return undefined;
  const brief = joinWithDots(
    line(statusMark(turn), ` ${clock(durationOf(turn, now))}`),
    plural(turn.agents.length, 'agent'),
    plural(turn.edits, 'edit'),
    toned(turn.errors > 0 ? 'bad' : undefined, plural(turn.errors, 'error')),
    turn.cost && money(turn.cost),
  );
  return { tone: 'good', note: line(isRunning(turn) ? 'this turn' : 'last turn'), body: [brief], brief };
}
