import { clock, plural } from '../../../core/base/text.ts';
import { joinWithDots, line, muted, toned } from '../line.ts';
import { agentsOfKind, durationOf, isWorking } from '../state.ts';
import { type Panel, type PanelContext, timeBar } from './panel.ts';

export function architectPanel({ pane, width, now, moments, rows }: PanelContext): Panel | undefined {
  const consults = agentsOfKind(pane, 'architect')
    .flatMap(({ stretches }) => stretches)
    .sort((a, b) => a.from - b.from);
  if (consults.length === 0) return undefined;
  const latestRows = consults
    .slice(rows < 40 ? -1 : -3)
    .map((consult) =>
      joinWithDots(
        toned('advice', clock(durationOf(consult, now))),
        moments && muted(`${consult.moment} (inferred)`),
        consult.to === undefined ? toned('advice', 'consulting…') : consult.words,
      ),
    );
  const end = isWorking(pane) ? now : Math.max(pane.receipt?.to ?? 0, ...consults.map(({ to = now }) => to));
  // In a narrow pane the advice would be cut to nothing, so it gets a row of its own.
  const adviceOnOwnRow = width < 70 && moments;
  return {
    tone: 'advice',
    note: line(plural(consults.length, 'consult')),
    body: [
      timeBar(consults, [pane.startedAt ?? now, end], width, 'advice'),
      ...latestRows.flatMap((row) =>
        adviceOnOwnRow && row.length > 3 ? [row.slice(0, 3), line('  ', row.slice(4))] : [row],
      ),
    ],
    brief: joinWithDots(plural(consults.length, 'consult'), latestRows.at(-1)),
  };
}
