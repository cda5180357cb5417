import { clock, plural } from '../../../core/base/text.ts';
import { timeGoing } from '../../../core/state/breaks.ts';
import { money } from '../../../core/state/spend.ts';
import { joinWithDots, line, toned } from '../line.ts';
import { isRunning } from '../state.ts';
import { type Panel, type PanelContext, statusMark } from './panel.ts';

export function receiptPanel({ pane: { receipt: turn, breaks = [] }, now }: PanelContext): Panel | undefined {
  if (!turn) return undefined;
  const brief = joinWithDots(
    line(statusMark(turn), ` ${clock(timeGoing(breaks, turn.from, turn.to ?? now))}`),
    plural(turn.agents.length, 'agent'),
    plural(turn.edits, 'edit'),
    toned(turn.errors > 0 ? 'bad' : undefined, plural(turn.errors, 'error')),
    turn.cost && money(turn.cost),
  );
  return { tone: 'good', note: line(isRunning(turn) ? 'this turn' : 'last turn'), body: [brief], brief };
}
