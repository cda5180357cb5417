import { plural } from '../../../core/base/text.ts';
import { button, type Line, line, muted, type Span, toned } from '../line.ts';
import { type Check, FAMILIES, VERDICTS, type Verdict } from '../state.ts';
import { type Panel, type Scene, stamp } from './panel.ts';

/** Each has a shape of its own, for screens and eyes that tell no colours apart. */
const CELLS: Record<Verdict, Span> = {
  rule: toned('good', '■'),
  asked: toned('info', '◆'),
  pending: toned('warn', '?'),
  denied: toned('bad', '✗'),
};

const cell = ({ verdict, agentId }: Check): Span => ({ ...CELLS[verdict], dim: agentId !== undefined });
const spaced = (parts: Line[]): Line => parts.flatMap((part, index) => line(index > 0 && '  ', part));

export function gate(scene: Scene): Panel | undefined {
  const { cells, verdicts, families } = scene.pane.gate;
  if (cells.length === 0) return undefined;
  const totals = spaced(FAMILIES.map((name) => [button(name.charAt(0), `${name} ${families[name].count}`, name)]));
  const legend = spaced(
    VERDICTS.filter((name) => verdicts[name] > 0).map((name) => line(CELLS[name], muted(` ${verdicts[name]} ${name}`))),
  );
  const family = FAMILIES.find((name) => name === scene.open);
  const listed =
    family && families[family].last.map((check) => line(stamp(scene, check.at), cell(check), ` ${check.what}`));
  const opened = listed?.length === 0 ? [line(muted(`No checks under ${family} yet`))] : listed;
  const roomy = scene.width >= 60;
  return {
    tone: verdicts.pending > 0 ? 'warn' : 'good',
    note: roomy
      ? legend
      : line(
          plural(
            FAMILIES.reduce((sum, name) => sum + families[name].count, 0),
            'check',
          ),
        ),
    body: [cells.slice(-scene.width).map(cell), ...(roomy ? [] : [legend]), totals, ...(opened ?? [])],
    brief: line(totals, '  ', cells.slice(-Math.max(1, scene.width - 40)).map(cell)),
    opened,
  };
}
