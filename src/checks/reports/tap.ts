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

function pointOf([, , not, description = '']: RegExpExecArray, parents: string[]): Omit<Point, 'isSuite'> {
  const [title = ''] = description.split(/(?:^| )# /);
  const outcome = not ? 'failed' : 'passed';
  return {
    titles: [...parents, title.replace(/\\([#\\])/g, '$1')],
    status: DIRECTIVE.test(description) ? 'skipped' : outcome,
  };
}

/** The lines of the YAML block that follows the point at `index`, with those that open and close it. It may have none. */
function blockAfter(lines: string[], index: number, indent: string): string[] {
  if (lines[index + 1] !== `${indent}  ---`) return [];
  const end = lines.indexOf(`${indent}  ...`, index + 2);
  return lines.slice(index + 1, end < 0 ? lines.length : end + 1);
}

/** The test points of a TAP stream. Their YAML blocks are passed over, since error messages may look like points. */
export function pointsIn(lines: string[]): Point[] {
  const points: Point[] = [];
  const subtests: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const [, subtestIndent, title = ''] = /^( *)# Subtest: (.*)/.exec(line) ?? [];
    if (subtestIndent !== undefined) subtests.splice(subtestIndent.length / 4, subtests.length, title);
    const match = POINT.exec(line);
    if (!match) continue;
    const [, indent = ''] = match;
    const block = blockAfter(lines, index, indent);
    const isSuite = block.includes(`${indent}  type: 'suite'`);
    points.push({ ...pointOf(match, subtests.slice(0, indent.length / 4)), isSuite });
    index += block.length;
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
