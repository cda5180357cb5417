import { fromProject, type Project } from '../../core/base/project.ts';
import { changesBetween, type FileChange, readBlob } from '../../git/changes.ts';
import type { TreeEntry } from '../../git/edit-tree.ts';
import type { Git } from '../../git/git.ts';
import { type ReplaceTests, testPartOf } from './test-parts.ts';

/** A file whose tests, or whose settings for tests, differ between two commits. */
export interface TestChange {
  change: FileChange;
  /** The file as the new commit would have it with the old tests. */
  withOldTests: TreeEntry;
  /** The file as the old commit would have it with the new tests. */
  withNewTests: TreeEntry;
}

function wholeFile(change: FileChange): TestChange {
  const { path, mode, blob, oldMode, oldBlob } = change;
  return { change, withOldTests: { path, mode: oldMode, blob: oldBlob }, withNewTests: { path, mode, blob } };
}

/** The texts are read as Latin-1, which keeps every byte as it is. The patterns that find the tests are all ASCII. */
async function partOfFile(git: Git, change: FileChange, replaceTests: ReplaceTests): Promise<TestChange | undefined> {
  const { path, mode, status, isSubmodule, isSymlink } = change;
  if (status !== 'modified' || isSubmodule || isSymlink) return undefined;
  const read = async (blob: string) => (await readBlob(git, blob)).toString('latin1');
  const [before, after] = await Promise.all([read(change.oldBlob), read(change.blob)]);
  const withOld = replaceTests(after, before);
  if (withOld === after) return undefined;
  const write = async (text: string) => ({
    path,
    mode,
    blob: await git.run(['hash-object', '-w', '--stdin'], Buffer.from(text, 'latin1')),
  });
  return { change, withOldTests: await write(withOld), withNewTests: await write(replaceTests(before, after)) };
}

/** The changes to tests from `base` to `commit`. A renamed file counts as one deleted and one added. */
export async function testChangesBetween(
  git: Git,
  project: Project,
  { base, commit, checks }: { base: string; commit: string; checks: string[] },
): Promise<TestChange[]> {
  const found: TestChange[] = [];
  for (const change of await changesBetween(git, base, commit, '--no-renames')) {
    const part = testPartOf(fromProject(project, change.path), checks);
    if (!part) continue;
    const testChange = part === 'whole' ? wholeFile(change) : await partOfFile(git, change, part);
    if (testChange) found.push(testChange);
  }
  return found;
}
