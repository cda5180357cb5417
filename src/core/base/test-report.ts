/** One test, as its runner reported it. */
export interface TestCase {
  /** Unique enough to find the test, and the same from one run to the next: no line number, duration or temporary path. */
  name: string;
  status: 'passed' | 'failed' | 'skipped';
}

/** What the test runners of one run of the checks reported, over all its commands. */
export interface TestReport {
  /** The runners whose reports were read, such as `pytest`. */
  runners: string[];
  passed: number;
  failed: number;
  skipped: number;
  /** False if a runner began and never gave its closing summary. */
  finished: boolean;
  /** The tests that were named. Some runners give only counts, so this may hold fewer than the counts say. */
  cases: TestCase[];
}
