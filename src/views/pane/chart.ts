import { clip, clock } from '../../core/base/text.ts';
import { axisOf } from './panels/agents.ts';
import { cardsInView, type Pane, timeWorked } from './state.ts';

const [WIDTH, LABEL, ROW, MOST_LANES, MOST_BARS] = [480, 160, 20, 20, 40];
/** An image knows nothing of the theme, so these can be read on light and on dark. */
const INK = { running: '#d97757', done: '#3f9b5f', failed: '#d64550', stopped: '#b8860b', text: '#858585' };

const escaped = (text: string) =>
  text.replace(/[\p{Cs}\ufffe\uffff]/gu, '').replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** The agents on a time axis, as an SVG document and in words. */
export function chartOf(pane: Pane, now: number): { source: string; alt: string } {
  const cards = cardsInView(pane, MOST_LANES);
  const [from, to] = axisOf(cards, now);
  const x = (at: number) => Math.round(LABEL + ((at - from) / Math.max(1, to - from)) * (WIDTH - LABEL - 4));
  const floor = cards.length * ROW;
  const lanes = cards.flatMap(({ task, stretches, ending, maxTokens }, row) => [
    `<text y="${row * ROW + 14}">${escaped(clip(task, 24))}</text>`,
    ...stretches.slice(-MOST_BARS).map(({ from: start, to: end = to }) => {
      const fill = INK[maxTokens ? 'failed' : (ending ?? 'running')];
      return `<rect x="${x(start)}" y="${row * ROW + 4}" width="${Math.max(2, x(end) - x(start))}" height="12" rx="2" fill="${fill}"/>`;
    }),
  ]);
  const ticks = ['start', 'middle', 'end'].map((anchor, index) => {
    const since = ((to - from) * index) / 2;
    return `<text x="${x(from + since)}" y="${floor + 16}" text-anchor="${anchor}">${clock(since)}</text>`;
  });
  const size = `width="${WIDTH}" height="${floor + ROW}" viewBox="0 0 ${WIDTH} ${floor + ROW}"`;
  return {
    source: [
      `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12" fill="${INK.text}">`,
      ...lanes,
      `<path d="M${x(from)} ${floor + 2}H${WIDTH - 4}" stroke="${INK.text}"/>`,
      ...ticks,
      '</svg>',
    ].join(''),
    alt: cards.map((card) => `${card.task}: ${card.ending ?? 'running'}, ${clock(timeWorked(card, now))}`).join('; '),
  };
}
