import { writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';

const CHART = 'docs/images/performance.svg';

const number = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });
const amount = (value, unit) => (value === undefined ? '' : `${number(value)} ${unit}`);

/** A target is `times` the baseline, `plus` an amount, or `under` a fixed one. */
const limitOf = ({ baseline, times, plus, under }) => under ?? (times ? baseline * times : baseline + plus);

/** The cells for how the figure compares with its baseline, and for its target. */
function comparison({ value, baseline, unit, times, plus, under }) {
  if (under) return ['', `under ${amount(under, unit)}`];
  if (times) return [`${(value / baseline).toFixed(2)}×`, `${times}×`];
  return [`+${amount(value - baseline, unit)}`, `+${amount(plus, unit)}`];
}

function row(figure) {
  const { work, value, baseline, unit } = figure;
  const [result, target] = comparison(figure);
  const met = value <= limitOf(figure) ? 'met' : 'missed';
  return [work, amount(baseline, unit), amount(value, unit), result, target, met];
}

function table(figures) {
  const head = ['Work', 'Baseline', 'Flightdeck', 'Against it', 'Target', ''];
  const rows = figures.map(row);
  const widths = head.map((_, i) => Math.max(3, ...[head, ...rows].map((cells) => cells[i].length)));
  return [head, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((cells) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`)
    .join('\n');
}

/** Each bar is a figure as a share of its target. */
function chart(figures) {
  const [left, scale, step] = [340, 240, 26];
  const height = figures.length * step + 44;
  const bars = figures.map((figure, i) => {
    const share = figure.value / limitOf(figure);
    const [y, width] = [32 + i * step, Math.round(Math.min(share, 1.4) * scale)];
    return `<text x="${left - 10}" y="${y + 13}" text-anchor="end">${figure.work}</text>
<rect x="${left}" y="${y}" width="${width}" height="17" rx="3" fill="${share <= 1 ? '#4f46e5' : '#b81a26'}"/>
<text x="${left + Math.max(width, scale) + 8}" y="${y + 13}">${amount(figure.value, figure.unit)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 ${height}" font-family="sans-serif" font-size="13" fill="#1b1b20">
<title>Each figure as a share of its target</title>
<rect width="760" height="${height}" fill="#fff"/>
${bars.join('\n')}
<path d="M${left + scale} 24V${height - 10}" stroke="#5c5d68" stroke-dasharray="3 3"/>
<text x="${left + scale}" y="18" text-anchor="middle" fill="#5c5d68">target</text>
</svg>
`;
}

/** Prints the figures that benchmarks leave in `task.meta.figures`. With CHART=1 it also draws them for the docs. */
export class Figures {
  #load = loadavg()[0];

  onTestRunEnd(modules) {
    const figures = modules
      .toSorted((a, b) => a.moduleId.localeCompare(b.moduleId))
      .flatMap((module) => [...module.children.allTests()].flatMap((test) => test.meta().figures ?? []));
    console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${this.#load} at the start\n`);
    if (figures.length > 0) console.log(table(figures));
    if (process.env.CHART) writeFileSync(CHART, chart(figures));
  }
}
