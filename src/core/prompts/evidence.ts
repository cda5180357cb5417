import type { TestEvidence, TestFinding } from '../base/test-evidence.ts';
import { lines, listed, paragraphs, plural, quote } from '../base/text.ts';
import { submissionOf, testAcceptanceOf } from '../state/attempt.ts';
import type { Run } from '../state/run.ts';
import type { Precheck } from '../state/submission.ts';
import type { Task } from '../state/task.ts';
import { reviewersDecide } from '../state/test-changes.ts';

// Words for what code has found out about work: for people in one line, and for agents in full.

const named = (names: string[]) => (names.length > 0 ? ` (${listed(names.map((name) => JSON.stringify(name)))})` : '');

function describeFinding(finding: TestFinding): string {
  switch (finding.kind) {
    case 'old_tests_fail':
      return `the old tests fail on the new code${named(finding.names)}`;
    case 'vanished':
      return `${plural(finding.count, 'test')} no longer ran${named(finding.names)}`;
    case 'skipped':
      return `the runner now skips ${plural(finding.count, 'test')}${named(finding.names)}`;
    case 'hidden_failure':
      return `the checks exit with 0 although ${plural(finding.count, 'test')} failed${named(finding.names)}`;
    case 'unfinished':
      return 'the checks exit with 0 although their runner did not finish';
  }
}

export const describeFindings = (findings: TestFinding[]): string => findings.map(describeFinding).join('; ');

/** The findings, with the output of the old tests that fail. Tests' names are an author's text, so they are quoted. */
export const explainFindings = (findings: TestFinding[]): string =>
  lines(
    quote('the test runs', lines(...findings.map((finding) => `- ${describeFinding(finding)}`))),
    ...findings.map(
      (finding) => finding.kind === 'old_tests_fail' && quote('the old tests on the new code', finding.failure.excerpt),
    ),
  );

function testCounts({ ranBefore, ranAfter }: Precheck): string | false {
  return ranAfter !== undefined && ` Tests that ran: ${ranBefore ?? 'none'} before, ${ranAfter} now.`;
}

function checksNote(run: Run, task: Task, precheck: Precheck | undefined): string {
  if (!precheck?.commands.length) return 'No checks have run on this work.';
  const commands = precheck.commands.map((command) => `\`${command}\``).join(', ');
  const flakes = run.flaky.filter(({ taskIds }) => taskIds.includes(task.id)).map(({ failure }) => failure);
  return lines(
    `The checks are green on this work, merged with the run's branch: ${commands}.${testCounts(precheck) || ''} Don't run them again.`,
    ...flakes
      .slice(-1)
      .map(({ command, excerpt }) =>
        lines(
          `\`${command}\` was flaky: it failed once and then passed on the same files. That blocks nothing, but see whether this change is the cause.`,
          quote('its output', excerpt),
        ),
      ),
  );
}

const NEW_TESTS = {
  fail: 'The new tests fail without the change, as they should.',
  pass: 'The new tests also pass without the change, so they may not cover it.',
};

function findingsNote(task: Task, { findings, diff }: TestEvidence, reviewerDecides: boolean): string | false {
  if (findings.length === 0) return false;
  const acceptance = testAcceptanceOf(task);
  if (acceptance) return `The work alters what the tests demand, which ${acceptance.by} has accepted already.`;
  return lines(
    'The work alters what the tests demand:',
    explainFindings(findings),
    diff && quote('the diff of the tests', diff),
    reviewerDecides
      ? 'If the task calls for this, approve with `acceptTestChanges` and give the reason there. Without that, the work goes back to its author even if you approve.'
      : 'A person decides on that after your review.',
  );
}

/** Tells a reviewer what has run on the work, and what that showed. */
export function evidenceForReviewer(run: Run, task: Task): string {
  const { precheck, testEvidence, work } = submissionOf(task) ?? {};
  const lowered = work?.lowered ?? [];
  return paragraphs(
    checksNote(run, task, precheck),
    testEvidence?.newTestsOnOldCode && NEW_TESTS[testEvidence.newTestsOnOldCode],
    lowered.length > 0 && `The diff lowers the bar in these ways:\n${quote('the diff', lines(...lowered))}`,
    testEvidence && findingsNote(task, testEvidence, reviewersDecide(run, task)),
  );
}
