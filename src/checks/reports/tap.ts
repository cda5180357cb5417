import type { TestCase } from '../../core/base/test-report.ts';
import { matchesIn, type Reader, reportOf, type Status, sumIn } from './reader.ts';

const POINT = /^( *)(not )?ok(?: \d+)?(?: -)?(?: (.*))?$/;
const DIRECTIVE = /(?:^| )# (?:skip|todo)/i;
const PLAN = /^1\.\.(\d+)(?: |$)/;

/** One `ok` or `not ok` line. */
export interface Point {
  /** The titles of the subtests around it, and then its own. */
  titles: string[];
  status: Status;
  /** node:test marks what `describe` declared. */
  isSuite: boolean;
}

function pointOf([, , not, description = '']: RegExpExecArray, parents: string[]): Point {
  const [title = ''] = description.split(/(?:^| )# /);
  const outcome = not ? 'failed' : 'passed';
  return {
    titles: [...parents, title.replace(/\\([#\\])/g, '$1')],
    status: DIRECTIVE.test(description) ? 'skipped' : outcome,
    isSuite: false,
  };
}

/** The test points of a TAP stream. Their YAML blocks are passed over, since error messages may look like points. */
export function pointsIn(lines: string[]): Point[] {
  const points: Point[] = [];
  const subtests: string[] = [];
  let blockEnd: string | undefined;
  let blockStart: string | undefined;
  for (const line of lines) {
    const last = points.at(-1);
    if (line === blockStart) blockEnd = line.replace('---', '...');
    blockStart = undefined;
    if (blockEnd) {
      if (last && line === blockEnd.replace('...', "type: 'suite'")) last.isSuite = true;
      if (line === blockEnd) blockEnd = undefined;
      continue;
    }
    const [, indent, title = ''] = /^( *)# Subtest: (.*)/.exec(line) ?? [];
    if (indent !== undefined) subtests.splice(indent.length / 4, subtests.length, title);
    const point = POINT.exec(line);
    if (!point) continue;
    points.push(pointOf(point, subtests.slice(0, (point[1]?.length ?? 0) / 4)));
    blockStart = `${point[1]}  ---`;
  }
  return points;
}

export const caseOf = ({ titles, status }: Point): TestCase => ({ name: titles.join(' > '), status });

/** Any producer of TAP, such as tape, node-tap or Bats. It has finished when it has given as many points as it planned. */
export const readTap: Reader = ({ lines }) => {
  const versions = matchesIn(lines, /^TAP version \d+$/).length;
  const plans = matchesIn(lines, PLAN).length;
  if (versions + plans === 0) return undefined;
  const points = pointsIn(lines);
  if (versions + points.length === 0) return undefined;
  const outermost = points.filter(({ titles }) => titles.length === 1).length;
  const bailedOut = lines.some((line) => line.startsWith('Bail out!'));
  const finished = plans >= Math.max(versions, 1) && outermost >= sumIn(lines, PLAN) && !bailedOut;
  return reportOf('TAP', points.filter(({ isSuite }) => !isSuite).map(caseOf), finished);
};
