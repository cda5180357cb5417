import { isAgentSettings } from '../base/agent-settings.ts';
import type { Change } from '../base/outcomes.ts';
import { matcher } from '../base/paths.ts';
import { CONFIG_FILE } from '../base/project.ts';
import { isTest } from '../base/test-files.ts';
import type { Run } from '../state/run.ts';
import type { Work } from '../state/submission.ts';

const extension = (path: string) => path.replace(/.*\./, '').replace(/^[cm]?[jt]sx?$/, 'js');

const hasTestName = (path: string) => isTest(path.replace(/.*\//, ''));

/** True if a test runner would still find a test after this move. If not, the move counts as deleting the test. */
const stillRuns = (from: string, to: string) =>
  extension(from) === extension(to) && isTest(to) && (hasTestName(to) || !hasTestName(from));

/**
 * The changes that a person must allow: deleting or hiding a test, and touching a protected file. The agent
 * CLIs' settings are always protected.
 */
export function guardedChanges(run: Run, changes: readonly Change[]): Work['guarded'] {
  const matches = matcher([...run.settings.workspace.protect, CONFIG_FILE]);
  const prefix = run.project.subdir && `${run.project.subdir}/`;
  // In a monorepo a pattern may be written from the project's folder or from the top.
  const isProtected = (path: string) =>
    isAgentSettings(path) || matches(path) || (path.startsWith(prefix) && matches(path.slice(prefix.length)));

  function concern({ status, path, from }: Change): string | undefined {
    if (status === 'deleted' && isTest(path)) return `deletes the test ${path}`;
    if (from && isTest(from) && !stillRuns(from, path)) return `moves the test ${from} to ${path}`;
    if (from && isProtected(from)) return `moves the protected file ${from}`;
    if (isProtected(path)) return `${status === 'deleted' ? 'deletes' : 'changes'} the protected file ${path}`;
    return undefined;
  }

  return changes.flatMap((change) => {
    const what = concern(change);
    return what ? [{ what, key: `${change.blob} ${change.from ?? ''} ${change.path}` }] : [];
  });
}
