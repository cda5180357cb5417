import { clock, plural } from '../../../core/base/text.ts';
import { line, muted, series, toned } from '../line.ts';
import { isWorking, lengthOf, ofKind } from '../state.ts';
import { lane, type Panel, type Scene } from './panel.ts';

export function architect({ pane, width, now, moments, rows }: Scene): Panel | undefined {
  const consults = ofKind(pane, 'architect')
    .flatMap(({ stretches }) => stretches)
    .sort((a, b) => a.from - b.from);
  if (consults.length === 0) return undefined;
  const told = consults
    .slice(rows < 40 ? -1 : -3)
    .map((consult) =>
      series(
        toned('advice', clock(lengthOf(consult, now))),
        moments && muted(`${consult.moment} (inferred)`),
        consult.to === undefined ? toned('advice', 'consulting…') : consult.words,
      ),
    );
  const end = isWorking(pane) ? now : Math.max(pane.receipt?.to ?? 0, ...consults.map(({ to = now }) => to));
  // In a narrow pane the advice would be cut to nothing, so it gets a row of its own.
  const split = width < 70 && moments;
  return {
    tone: 'advice',
    note: line(plural(consults.length, 'consult')),
    body: [
      lane(consults, [pane.startedAt ?? now, end], width, 'advice'),
      ...told.flatMap((row) => (split && row.length > 3 ? [row.slice(0, 3), line('  ', row.slice(4))] : [row])),
    ],
    brief: series(plural(consults.length, 'consult'), told.at(-1)),
  };
}
