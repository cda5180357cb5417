import { expect, test } from 'vitest';
import { Excerpt } from './excerpt.ts';

function excerptOf(...parts: string[]): string {
  const excerpt = new Excerpt();
  for (const part of parts) excerpt.add(part);
  return excerpt.end();
}

test("a Go test's message is kept among the names and logs of many tests that pass", () => {
  const passing = '=== RUN   TestOk\n    a_test.go:3: opened the till\n--- PASS: TestOk (0.00s)\n'.repeat(500);
  const failing = '=== RUN   TestBad\n    a_test.go:4: got 6, want 5\n--- FAIL: TestBad (0.00s)\n';
  expect(excerptOf(passing, failing, passing)).toContain('got 6, want 5\n--- FAIL: TestBad');
});

test("pytest's list of the tests that passed is left out", () => {
  const [failed, summary] = ['FAILED tests/test_a.py::test_bad - assert 1 == 2\n', '1 failed, 500 passed in 1.05s'];
  expect(excerptOf(failed, 'PASSED tests/test_a.py::test_ok\n'.repeat(500), summary)).toBe(failed + summary);
});

test('in TAP, titles that mention errors do not crowd out the failure', () => {
  const passing = `# throws an error\n${'ok 1 should be deeply equivalent\n'.repeat(10)}`.repeat(50);
  expect(excerptOf(passing, 'not ok 2 adds\n', passing)).toContain('not ok 2 adds');
});
