import { clip, clock } from '../../core/base/text.ts';
import { timeRangeOf } from './panels/agents.ts';
import { cardsInView, type Pane, timeWorked } from './state.ts';

const WIDTH = 480;
const LABEL_WIDTH = 160;
const ROW_HEIGHT = 20;
const MAX_LANES = 20;
const MAX_BARS = 40;
/** An image can't follow the theme, so these colours are readable on both light and dark backgrounds. */
const COLORS = { running: '#d97757', done: '#3f9b5f', failed: '#d64550', stopped: '#b8860b', text: '#858585' };

const escapeXml = (text: string) =>
  text.replace(/[\p{Cs}\ufffe\uffff]/gu, '').replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** Draws the subagents on a time axis. Returns the SVG document and a text alternative for it. */
export function timelineSvg(pane: Pane, now: number): { source: string; alt: string } {
  const cards = cardsInView(pane, MAX_LANES);
  const [from, to] = timeRangeOf(cards, now);
  const x = (at: number) =>
    Math.round(LABEL_WIDTH + ((at - from) / Math.max(1, to - from)) * (WIDTH - LABEL_WIDTH - 4));
  const axisY = cards.length * ROW_HEIGHT;
  const lanes = cards.flatMap(({ task, stretches, ending, maxTokens }, row) => [
    `<text y="${row * ROW_HEIGHT + 14}">${escapeXml(clip(task, 24))}</text>`,
    ...stretches.slice(-MAX_BARS).map(({ from: start, to: end = to }) => {
      const fill = COLORS[maxTokens ? 'failed' : (ending ?? 'running')];
      return `<rect x="${x(start)}" y="${row * ROW_HEIGHT + 4}" width="${Math.max(2, x(end) - x(start))}" height="12" rx="2" fill="${fill}"/>`;
    }),
  ]);
  const ticks = ['start', 'middle', 'end'].map((anchor, index) => {
    const since = ((to - from) * index) / 2;
    return `<text x="${x(from + since)}" y="${axisY + 16}" text-anchor="${anchor}">${clock(since)}</text>`;
  });
  const size = `width="${WIDTH}" height="${axisY + ROW_HEIGHT}" viewBox="0 0 ${WIDTH} ${axisY + ROW_HEIGHT}"`;
  return {
    source: [
      `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="${COLORS.text}">`,
      ...lanes,
      `<path d="M${x(from)} ${axisY + 2}H${WIDTH - 4}" stroke="${COLORS.text}"/>`,
      ...ticks,
      '</svg>',
    ].join(''),
    alt: cards.map((card) => `${card.task}: ${card.ending ?? 'running'}, ${clock(timeWorked(card, now))}`).join('; '),
  };
}
