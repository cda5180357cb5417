import { plural } from '../../../core/base/text.ts';
import { button, type Line, line, muted, type Span, toned } from '../line.ts';
import { type PermissionCheck, TOOL_FAMILIES, VERDICTS, type Verdict } from '../state.ts';
import { type Panel, type PanelContext, timestamp } from './panel.ts';

/** Each verdict has its own shape, so that they can be told apart without colour. */
const VERDICT_MARKS: Record<Verdict, Span> = {
  rule: toned('good', '■'),
  asked: toned('info', '◆'),
  pending: toned('warn', '?'),
  denied: toned('bad', '✗'),
};

const checkMark = ({ verdict, agentId }: PermissionCheck): Span => ({
  ...VERDICT_MARKS[verdict],
  dim: agentId !== undefined,
});
const joinWithSpaces = (parts: Line[]): Line => parts.flatMap((part, index) => line(index > 0 && '  ', part));

export function gatePanel(ctx: PanelContext): Panel | undefined {
  const { cells, verdicts, families } = ctx.pane.gate;
  if (cells.length === 0) return undefined;
  const totals = joinWithSpaces(
    TOOL_FAMILIES.map((name) => [button(name.charAt(0), `${name} ${families[name].count}`, name)]),
  );
  const legend = joinWithSpaces(
    VERDICTS.filter((name) => verdicts[name] > 0).map((name) =>
      line(VERDICT_MARKS[name], muted(` ${verdicts[name]} ${name}`)),
    ),
  );
  const family = TOOL_FAMILIES.find((name) => name === ctx.open);
  const recentChecks =
    family && families[family].last.map((check) => line(timestamp(ctx, check.at), checkMark(check), ` ${check.what}`));
  const opened = recentChecks?.length === 0 ? [line(muted(`No checks under ${family} yet`))] : recentChecks;
  const legendFitsHeading = ctx.width >= 60;
  const count = TOOL_FAMILIES.reduce((sum, name) => sum + families[name].count, 0);
  return {
    tone: verdicts.pending > 0 ? 'warn' : 'good',
    note: legendFitsHeading ? legend : line(plural(count, 'check')),
    body: [cells.slice(-ctx.width).map(checkMark), ...(legendFitsHeading ? [] : [legend]), totals, ...(opened ?? [])],
    brief: line(totals, '  ', cells.slice(-Math.max(1, ctx.width - 40)).map(checkMark)),
    opened,
  };
}
