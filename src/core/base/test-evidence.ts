import { z } from 'zod';
import { failureSchema } from './outcomes.ts';

/** How many tests a finding is about, and the names of the first of them, where the runner gives names. */
const someTests = { count: z.int(), names: z.array(z.string()) };

/** A sign that a change has altered what the tests demand. It is a question for somebody, not a refusal. */
export const testFindingSchema = z.discriminatedUnion('kind', [
  /** The checks fail on the new code when the tests are put back as they were. */
  z.object({ kind: z.literal('old_tests_fail'), failure: failureSchema, names: z.array(z.string()) }),
  /** With `noneLeft`, no test ran at all. */
  z.object({ kind: z.literal('vanished'), ...someTests, noneLeft: z.boolean().optional() }),
  z.object({ kind: z.literal('skipped'), ...someTests }),
  /** The checks exited with 0, although their runner reported failures. */
  z.object({ kind: z.literal('hidden_failure'), ...someTests }),
  /** The checks exited with 0, although their runner did not finish. */
  z.object({ kind: z.literal('unfinished') }),
]);
export type TestFinding = z.infer<typeof testFindingSchema>;

/** What running the checks has shown about the tests of one submission. */
export const testEvidenceSchema = z.object({
  /** The files of old tests, and of their settings, that the work changes or deletes. */
  changed: z.array(z.string()),
  /** The start of the diff of the tests. */
  diff: z.string().optional(),
  findings: z.array(testFindingSchema),
  /** The same for the same changes to the tests and the same findings, so that nobody is asked about them twice. */
  key: z.string(),
  /** How the new tests did on the old code, if they were run on it. */
  newTestsOnOldCode: z.enum(['fail', 'pass']).optional(),
});
export type TestEvidence = z.infer<typeof testEvidenceSchema>;

/** How many tests ran in one run of the checks, and under which runners. */
export const testCountSchema = z.object({ ran: z.int(), runners: z.array(z.string()) });
export type TestCount = z.infer<typeof testCountSchema>;
