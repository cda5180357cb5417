import { readFile } from 'node:fs/promises';
import { sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { TestReport } from '../../core/base/test-report.ts';
import { readNodeTest } from './node-test.ts';
import { readTap } from './tap.ts';

/** A check command that has ended. */
export interface EndedCheck {
  command: string;
  /** The file that holds its output. */
  log: string;
  /** The worktree that it ran in. */
  root: string;
}

/** What the test runners of one check command reported. Gives nothing if no runner is recognised. */
export async function readReport({ command, log, root }: EndedCheck): Promise<TestReport | undefined> {
  const output = { command, lines: stripVTControlCharacters(await readFile(log, 'utf8')).split(/\r?\n/) };
  const report = readNodeTest(output) ?? readTap(output);
  return (
    report && {
      ...report,
      cases: report.cases.map((test) => ({ ...test, name: test.name.replaceAll(root + sep, '') })),
    }
  );
}
