import { lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestReport } from '../../core/base/test-report.ts';
import { readJunit } from './junit.ts';
import { sumReports } from './reader.ts';

const MAX_FILES = 5000;
const MAX_BYTES = 32 * 1024 * 1024;

/** Folders of installed packages and of copied test resources. They are large, and hold no report of this run. */
const NOT_SEARCHED = ['node_modules', '.venv', '.tox', 'test-classes', 'resources'];

/** The arguments for git that list every untracked XML file, ignored or not. */
export const LIST_XML = ['ls-files', '-z', '--others', ...NOT_SEARCHED.map((name) => `--exclude=${name}/`), '*.xml'];

/** Sums the JUnit reports among the files that were written since a time. Links and larger files are left out. */
export async function readReportFiles(root: string, paths: string[], since: number): Promise<TestReport | undefined> {
  const written = paths
    .map((path) => join(root, path))
    .filter((file) => {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      return stats?.isFile() && stats.mtimeMs >= since && stats.size <= MAX_BYTES;
    });
  const reports: (TestReport | undefined)[] = [];
  for (const file of written.slice(0, MAX_FILES)) reports.push(await readJunit(await readFile(file, 'utf8')));
  return sumReports(reports);
}
