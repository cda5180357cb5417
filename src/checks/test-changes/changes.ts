import type { Change } from '../../core/base/outcomes.ts';
import { fromProject, type Project } from '../../core/base/project.ts';
import { changesBetween, type FileChange, readBlob } from '../../git/changes.ts';
import type { TreeEntry } from '../../git/edit-tree.ts';
import type { Git } from '../../git/git.ts';
import { type ReplaceTests, testPartOf } from './test-parts.ts';

/** A file whose tests, or whose settings for tests, differ between two commits. */
export interface TestChange {
  change: FileChange;
  /** The edits that give the new commit the old tests. */
  withOldTests: TreeEntry[];
  /** The edits that give the old commit the new tests. */
  withNewTests: TreeEntry[];
}

/** A file that is all tests. If it was renamed, the old tests are at the old path and the new path is absent, and the other way round. */
function wholeFile(change: FileChange): TestChange {
  const { path, from = path, mode, blob, oldMode, oldBlob } = change;
  const absent = (at: string) => (from === path ? [] : [{ path: at, mode: '000000', blob: '0'.repeat(blob.length) }]);
  return {
    change,
    withOldTests: [...absent(path), { path: from, mode: oldMode, blob: oldBlob }],
    withNewTests: [...absent(from), { path, mode, blob }],
  };
}

/** The texts are read as Latin-1, which keeps every byte as it is. The patterns that find the tests are all ASCII. */
async function partOfFile(git: Git, change: FileChange, replaceTests: ReplaceTests): Promise<TestChange | undefined> {
  const { path, from = path, mode, oldMode, status, isSubmodule, isSymlink } = change;
  if (status === 'deleted' || isSubmodule || isSymlink) return undefined;
  const read = async (blob: string) => (await readBlob(git, blob)).toString('latin1');
  const write = (text: string) => git.run(['hash-object', '-w', '--stdin'], Buffer.from(text, 'latin1'));
  const [before, after] = await Promise.all([read(change.oldBlob), read(change.blob)]);
  const withOld = replaceTests(after, before);
  if (withOld === after) return undefined;
  return {
    change,
    withOldTests: [{ path, mode, blob: await write(withOld) }],
    withNewTests:
      status === 'added' ? [] : [{ path: from, mode: oldMode, blob: await write(replaceTests(before, after)) }],
  };
}

/** The test part of a changed file, by its new path or its old one. */
export function testPartOfChange(project: Project, { path, from = path }: Change, checks: string[]) {
  const [now, before] = [path, from].map((each) => testPartOf(fromProject(project, each), checks));
  return before === 'whole' ? before : (now ?? before);
}

/** The changes to tests from `base` to `commit`. */
export async function testChangesBetween(
  git: Git,
  project: Project,
  { base, commit, checks }: { base: string; commit: string; checks: string[] },
): Promise<TestChange[]> {
  const found: TestChange[] = [];
  for (const change of await changesBetween(git, base, commit)) {
    const part = testPartOfChange(project, change, checks);
    if (!part) continue;
    const testChange = part === 'whole' ? wholeFile(change) : await partOfFile(git, change, part);
    if (testChange) found.push(testChange);
  }
  return found;
}
