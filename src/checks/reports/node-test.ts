import { matchesIn, type Reader, type Status, sumIn } from './reader.ts';
import { caseOf, type Point, pointsIn } from './tap.ts';

const SPEC_LINE = /^( *)([▶✔✖﹣⚠]) (.*?)(?:( \([\d.]+ms\))( # .*)?)?$/;
const SPEC_STATUS: Record<string, Status> = { '✔': 'passed', '✖': 'failed' };

/** Node 20 gives the file's absolute path, and later versions a relative one. */
const FILE = /^(?:\/.*|[A-Z]:\\.*|\S+)\.[cm]?[jt]sx?$/;

/** Node reports a file as if it were a test when the file declared no test or failed outside its tests. */
const isFile = ({ titles }: Point) => titles.length === 1 && FILE.test(titles[0] ?? '');

/** The spec reporter repeats the failures after its summary, and those repeats are left out. */
function withoutRepeats(lines: string[]): string[] {
  let isRepeat = false;
  let previous = '';
  return lines.filter((line) => {
    isRepeat = line === '✖ failing tests:' || (isRepeat && !/^[▶✔﹣]/.test(line));
    const follows = previous;
    previous = line;
    return !isRepeat || (line.startsWith('✖') && line !== '✖ failing tests:' && !follows.startsWith('test at '));
  });
}

/** The spec reporter does not tell a suite from a test with subtests, so both count as suites. */
function specPoints(lines: string[]): Point[] {
  const points: Point[] = [];
  const open: string[] = [];
  for (const [, indent = '', mark = '', title = '', duration, note] of matchesIn(withoutRepeats(lines), SPEC_LINE)) {
    const depth = indent.length / 2;
    if (!duration) {
      if (mark === '▶') open.splice(depth, open.length, title);
      continue;
    }
    const isSuite = open[depth] === title;
    open.splice(depth);
    points.push({ titles: [...open, title], status: (!note && SPEC_STATUS[mark]) || 'skipped', isSuite });
  }
  return points;
}

/** Node's own runner, with the TAP reporter or the spec reporter. */
export const readNodeTest: Reader = ({ lines }) => {
  const summaries = matchesIn(lines, /^[#ℹ] duration_ms [\d.]+$/);
  const starts = matchesIn(lines, /^TAP version 13$/).length;
  const hasTapPoints = starts > 0 && lines.some((line) => /^ {2}duration_ms: [\d.]+$/.test(line));
  if (summaries.length === 0 && !hasTapPoints) return undefined;

  const points = (starts > 0 ? pointsIn(lines) : specPoints(lines)).filter(({ isSuite }) => !isSuite);
  const tests = points.filter((point) => !(isFile(point) && point.status === 'passed'));
  const count = (words: string) => sumIn(lines, new RegExp(`^[#ℹ] (?:${words}) (\\d+)$`));
  return {
    runners: ['node:test'],
    passed: Math.max(0, count('pass') - (points.length - tests.length)),
    failed: count('fail|cancelled'),
    skipped: count('skipped|todo'),
    finished: summaries.length >= Math.max(starts, 1),
    cases: tests.map(caseOf),
  };
};
