import { readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { TestReport } from '../../core/base/test-report.ts';
import { readCargoTest } from './cargo-test.ts';
import { readGoTest } from './go-test.ts';
import { readJest } from './jest.ts';
import { readMocha } from './mocha.ts';
import { readNodeTest } from './node-test.ts';
import { readPytest } from './pytest.ts';
import { type Output, type Reader, sumReports } from './reader.ts';
import { readReportFiles } from './report-files.ts';
import { readSurefire } from './surefire.ts';
import { readTap } from './tap.ts';
import { readUnittest } from './unittest.ts';
import { readVitest } from './vitest.ts';

const LINE_CHARS = 2000;
const MAX_CASES = 100_000;

const READERS: Reader[] = [
  (output) => readNodeTest(output) ?? readTap(output),
  readVitest,
  readJest,
  readMocha,
  readPytest,
  readUnittest,
  readGoTest,
  readCargoTest,
];

const MAVEN_FOLDER = /(?:^|\/)(?:surefire|failsafe)-reports\//;
/** With TestNG, Surefire writes every test a second time in a folder below its own. */
const MAVEN_REPORT = /-reports\/TEST-[^/]+$/;
const GRADLE_REPORT = /(?:^|\/)build\/test-results\/.*TEST-[^/]+$/;

/** What `pnpm --recursive` puts before each line: a package's folder and the script. */
const PACKAGE_PREFIX = /^([\w@./-]+ test[\w:-]*): ?/;

/** A check command that has ended. */
export interface EndedCheck {
  command: string;
  /** The file that holds its output. */
  log: string;
  /** The worktree that it ran in. */
  root: string;
  /** When it started, in milliseconds since the epoch. */
  startedAt: number;
  /** The worktree's untracked XML files, relative to its root. */
  xmlFiles: string[];
}

/** The output of a command, or one for each package if it ran the scripts of several at once. */
function outputsOf(command: string, text: string): Output[] {
  const lines = text.split(/\r?\n/).map((line) => stripVTControlCharacters(line.slice(0, LINE_CHARS)));
  const scripts = new Map<string | undefined, string[]>();
  const rest: string[] = [];
  for (const line of lines) {
    const announced = /^(\S+ test[\w:-]*)\$ /.exec(line)?.[1];
    if (announced && !scripts.has(announced)) scripts.set(announced, []);
    const script = scripts.get(PACKAGE_PREFIX.exec(line)?.[1]);
    if (script) script.push(line.replace(PACKAGE_PREFIX, ''));
    else rest.push(line);
  }
  return [rest, ...scripts.values()].map((each) => ({ command, lines: each }));
}

/** Takes out of a name what differs from run to run: the worktree's path, and addresses in memory. */
const stableName = (name: string, root: string) =>
  name.replaceAll(root + sep, '').replace(/0x[\da-f]{9,}|(?<=[\w;]@)[\da-f]{6,8}\b/g, '…');

/**
 * What the test runners of one check command reported. Gives nothing if no runner is recognised.
 *
 * Maven's and Gradle's XML files are always read. Other XML is read only if the output counted no test, since it would
 * tell of the same run.
 */
export async function readReport(check: EndedCheck): Promise<TestReport | undefined> {
  const { command, root, startedAt, xmlFiles } = check;
  const outputs = outputsOf(command, await readFile(check.log, 'utf8'));
  const written = (wanted: (path: string) => boolean) => readReportFiles(root, xmlFiles.filter(wanted), startedAt);

  const printed = sumReports(outputs.flatMap((output) => READERS.map((read) => read(output))));
  const maven = readSurefire(
    { command, lines: outputs[0]?.lines ?? [] },
    await written((path) => MAVEN_FOLDER.test(path) && MAVEN_REPORT.test(path)),
  );
  const known = sumReports([printed, maven, await written((path) => GRADLE_REPORT.test(path))]);
  const hasCounted = known && known.passed + known.failed + known.skipped > 0;
  const report = hasCounted ? known : ((await written((path) => !MAVEN_FOLDER.test(path))) ?? known);
  if (!report) return undefined;
  const cases = report.cases.length > MAX_CASES ? [] : report.cases;
  return { ...report, cases: cases.map(({ name, status }) => ({ name: stableName(name, root), status })) };
}
