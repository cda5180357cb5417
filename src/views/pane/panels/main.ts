import { clock, plural, short } from '../../../core/base/text.ts';
import { money } from '../../../core/state/spend.ts';
import { joinWithDots, type Line, line, muted, toned } from '../line.ts';
import type { Metrics, Tone } from '../state.ts';
import type { Panel, PanelContext } from './panel.ts';

const DAY_MS = 86_400_000;
const RATE_LIMIT_LABELS = new Map([
  ['five_hour', '5h'],
  ['seven_day', '7d'],
]);

export const percentFull = ({ used, size }: NonNullable<Metrics['context']>): number => (used / size) * 100;

function gaugeTone(percent: number): Tone {
  if (percent >= 90) return 'bad';
  return percent >= 70 ? 'warn' : 'good';
}

function gauge(percent: number, width: number): Line {
  const full = Math.min(width, Math.max(0, Math.ceil((percent / 100) * width)));
  return line(toned(gaugeTone(percent), '█'.repeat(full)), muted('░'.repeat(width - full)), ` ${Math.round(percent)}%`);
}

type RateLimit = NonNullable<Metrics['limits']>[number];

function rateLimitRow({ kind, percentUsed, resetsAt = '' }: RateLimit, gaugeWidth: number, now: number): Line {
  const msLeft = Date.parse(resetsAt) - now;
  const timeLeft = msLeft >= 2 * DAY_MS ? `${Math.floor(msLeft / DAY_MS)} days` : clock(msLeft);
  const label = muted(`${RATE_LIMIT_LABELS.get(kind) ?? kind} `.padEnd(8));
  return joinWithDots(line(label, gauge(percentUsed, gaugeWidth)), msLeft > 0 && muted(`resets in ${timeLeft}`));
}

export function mainPanel({ pane, width, unit, now }: PanelContext): Panel | undefined {
  const { model, effort, mode, requests, context, compactions, cost, limits = [], maxTokens } = pane.main;
  const spent = cost && money(cost);
  if (!model && !mode && !context && !spent && requests === 0) return undefined;
  const name = model !== undefined && { text: model, bold: true };
  const maxTokensWarning = maxTokens && toned('bad', 'max_tokens');
  const compacted = compactions > 0 && toned('warn', plural(compactions, 'compaction'));
  const gaugeWidth = Math.min(30, Math.max(6, width - 44));
  const contextRow =
    context &&
    line(
      muted('context '),
      gauge(percentFull(context), gaugeWidth),
      muted(` ${short(context.used)}/${short(context.size)}`),
    );
  return {
    tone: 'accent',
    note: joinWithDots(requests > 0 && plural(requests, unit), spent),
    body: [
      joinWithDots(name, maxTokensWarning, effort && `${effort} effort`, mode && `${mode} mode`),
      joinWithDots(contextRow, compacted),
      ...limits.map((limit) => rateLimitRow(limit, gaugeWidth, now)),
    ].filter((row) => row.length > 0),
    brief: joinWithDots(
      name,
      maxTokensWarning,
      context && gauge(percentFull(context), 6),
      spent,
      plural(requests, unit),
      mode,
    ),
  };
}
