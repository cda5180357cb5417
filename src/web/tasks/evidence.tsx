import { dotted, listed } from '../../core/base/text.ts';
import { submissionOf } from '../../core/state/attempt.ts';
import type { Task } from '../../core/state/task.ts';
import { describeSettled, describeTestCounts, taskTestsOf } from '../../views/evidence.ts';
import { Note } from '../ui/primitives.tsx';
import { FailureLog } from './log.tsx';

/** What the task's latest work does to the tests, and who has accepted that. */
export function TestChanges({ task }: { task: Task }) {
  const tests = taskTestsOf(task);
  const evidence = submissionOf(task)?.testEvidence;
  if (!tests || !evidence) return null;
  const failure = evidence.findings.find((finding) => finding.kind === 'old_tests_fail')?.failure;
  return (
    <section className="grid grid-cols-1 gap-2 border-t pt-3">
      <h3 className="font-semibold">Tests</h3>
      <p className="break-words text-muted">
        {dotted(
          describeTestCounts(tests),
          tests.changed.length > 0 ? `Changed: ${listed(tests.changed)}` : 'No old test is changed',
        )}
      </p>
      {tests.findings && <p className="break-words first-letter:uppercase">{tests.findings}.</p>}
      {tests.acceptedBy && (
        <Note tone="ok">
          Accepted by {tests.acceptedBy}: {tests.reason}
        </Note>
      )}
      {failure && <FailureLog failure={failure} />}
      {evidence.diff && (
        <details>
          <summary className="cursor-pointer text-muted">The diff of the tests</summary>
          <pre className="mt-1 whitespace-pre-wrap break-words font-mono text-xs">{evidence.diff}</pre>
        </details>
      )}
    </section>
  );
}

export function SettledConflicts({ task }: { task: Task }) {
  const settled = submissionOf(task)?.settled;
  return settled ? <Note tone="muted">Code settled the conflicts in {describeSettled(settled)}.</Note> : null;
}
