import { clock, plural, short } from '../../../core/base/text.ts';
import { money } from '../../../core/state/spend.ts';
import { type Line, line, muted, series, toned } from '../line.ts';
import type { Gauges } from '../state.ts';
import type { Panel, Scene } from './panel.ts';

const WINDOWS = new Map([
  ['five_hour', '5h'],
  ['seven_day', '7d'],
]);

export const percentFull = ({ used, size }: NonNullable<Gauges['context']>): number => (used / size) * 100;

function gauge(percent: number, width: number): Line {
  const full = Math.min(width, Math.max(0, Math.ceil((percent / 100) * width)));
  const tone = percent >= 90 ? 'bad' : percent >= 70 ? 'warn' : 'good';
  return line(toned(tone, '█'.repeat(full)), muted('░'.repeat(width - full)), ` ${Math.round(percent)}%`);
}

export function main({ pane, width, unit, now }: Scene): Panel | undefined {
  const { model, effort, mode, requests, context, compactions, cost, limits = [], maxTokens } = pane.main;
  const spent = cost && money(cost);
  if (!model && !mode && !context && !spent && requests === 0) return undefined;
  const name = model !== undefined && { text: model, bold: true };
  const cutOff = maxTokens && toned('bad', 'max_tokens');
  const compacted = compactions > 0 && toned('warn', plural(compactions, 'compaction'));
  const bar = Math.min(30, Math.max(6, width - 44));
  const windows = limits.map(({ kind, percentUsed, resetsAt = '' }) => {
    const left = Date.parse(resetsAt) - now;
    const resets = left >= 2 * 86_400_000 ? `${Math.floor(left / 86_400_000)} days` : clock(left);
    const label = muted(`${WINDOWS.get(kind) ?? kind} `.padEnd(8));
    return series(line(label, gauge(percentUsed, bar)), left > 0 && muted(`resets in ${resets}`));
  });
  const filled =
    context &&
    line(muted('context '), gauge(percentFull(context), bar), muted(` ${short(context.used)}/${short(context.size)}`));
  return {
    tone: 'accent',
    note: series(requests > 0 && plural(requests, unit), spent),
    body: [
      series(name, cutOff, effort && `${effort} effort`, mode && `${mode} mode`),
      series(filled, compacted),
      ...windows,
    ].filter((row) => row.length > 0),
    brief: series(name, cutOff, context && gauge(percentFull(context), 6), spent, plural(requests, unit), mode),
  };
}
