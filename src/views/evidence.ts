import type { SettledConflict } from '../core/base/outcomes.ts';
import { plural } from '../core/base/text.ts';
import { describeFindings } from '../core/prompts/evidence.ts';
import type { TurnCause } from '../core/state/agent.ts';
import { turnCauseSchema } from '../core/state/agent.ts';
import { submissionOf, testAcceptanceOf } from '../core/state/attempt.ts';
import type { Run } from '../core/state/run.ts';
import { roundedSpend } from '../core/state/spend.ts';
import type { Task } from '../core/state/task.ts';

// What the checks have shown, for the report and for the views that word it.

/** What a task's latest work does to the tests. */
export interface TaskTests {
  /** The files of old tests, and of their settings, that it changes or deletes. */
  changed: string[];
  /** How many tests ran on the run's branch, and with this work and any that was checked beside it. */
  ranBefore?: number;
  ranAfter?: number;
  /** The ways in which it alters what the tests demand, if any. */
  findings?: string;
  acceptedBy?: string;
  reason?: string;
}

/** How many tests ran on the base commit and on the run's branch. `note` says why that is not known. */
export interface RunTests {
  runners: string[];
  ranBefore?: number;
  ranAfter?: number;
  note?: string;
}

export interface FlakyCheck {
  command: string;
  /** The output of its latest failure. */
  log?: string;
  times: number;
}

export function taskTestsOf(task: Task): TaskTests | undefined {
  const { precheck, testEvidence } = submissionOf(task) ?? {};
  if (!testEvidence) return undefined;
  const acceptance = testAcceptanceOf(task);
  return {
    changed: testEvidence.changed,
    ranBefore: precheck?.ranBefore,
    ranAfter: precheck?.ranAfter,
    findings: describeFindings(testEvidence.findings) || undefined,
    acceptedBy: acceptance?.by,
    reason: acceptance?.reason,
  };
}

export function runTestsOf({ testCounts: { base, head }, health }: Run): RunTests | undefined {
  if (head) return { runners: head.runners, ranBefore: base?.ran, ranAfter: head.ran };
  if (health.state === 'unknown') return undefined;
  return { runners: [], note: "no test runner's report could be read, so exit codes alone decide" };
}

export function flakyChecksOf({ flaky }: Run): FlakyCheck[] {
  const byCommand = new Map<string, FlakyCheck>();
  for (const { command, log } of flaky.map(({ failure }) => failure)) {
    byCommand.set(command, { command, log, times: (byCommand.get(command)?.times ?? 0) + 1 });
  }
  return [...byCommand.values()];
}

/** As in "12 tests ran before, 14 after". */
export function describeTestCounts({ ranBefore, ranAfter }: Pick<RunTests, 'ranBefore' | 'ranAfter'>): string {
  if (ranAfter === undefined) return '';
  return ranBefore === undefined
    ? `${plural(ranAfter, 'test')} ran`
    : `${plural(ranBefore, 'test')} ran before, ${ranAfter} after`;
}

export const describeSettled = (settled: SettledConflict[]): string =>
  settled.map(({ path, how }) => `${path} (${how})`).join(', ');

export const TURN_CAUSE_LABELS: Record<TurnCause, string> = {
  planning: 'planning',
  first_work: 'first work',
  review: 'review',
  rework: 'changes and retries',
  red_checks: 'red checks',
  conflicts: 'conflicts',
  reminders: 'reminders',
  interruptions: 'interruptions',
  messages: 'messages',
  unrecorded: 'cause not recorded',
};

/** The causes that have had a prompt, in a fixed order. */
export const turnsOf = (run: Run) =>
  turnCauseSchema.options.flatMap((cause) => {
    const totals = run.turnsByCause.get(cause);
    return totals ? [{ cause, prompts: totals.prompts, ...roundedSpend(totals.spend) }] : [];
  });
