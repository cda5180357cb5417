import type { Checked, Failure } from './outcomes.ts';
import type { TestCount, TestFinding } from './test-evidence.ts';

/** One run of the checks, as the engine reports it to the kernel. */
export interface CheckResult extends Omit<Checked, 'tests'> {
  /** How long the checks took when they ran. A result that is reused keeps its time. */
  ms: number;
  /** Absent if the runner's report can't be read. */
  tests?: TestCount;
  /** The checks are green now, but this very tree had failed them. */
  flaky?: Failure;
}

/** A run of the checks on a candidate, whose tests have been compared with those of the run's branch. */
export interface CandidateCheck extends CheckResult {
  /** Nothing ran, because this very tree had passed before. */
  reused: boolean;
  ranBefore?: number;
  findings: TestFinding[];
}
