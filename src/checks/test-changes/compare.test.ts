import { expect, test } from 'vitest';
import { findingsOfOldTests, hiddenFailures, lostOrReplacedTests } from './compare.ts';

function report(statuses, runner = 'pytest') {
  const cases = Object.entries(statuses).map(([name, status]) => ({ name, status }));
  const count = (wanted) => cases.filter(({ status }) => status === wanted).length;
  return {
    runners: [runner],
    passed: count('passed'),
    failed: count('failed'),
    skipped: count('skipped'),
    finished: true,
    cases,
  };
}

const failure = (excerpt) => ({ stage: 'check', command: 'test', ending: 'exited with 1', excerpt });
const BOTH = report({ a: 'passed', b: 'passed' });

test('a failure behind exit code 0 is a finding unless the branch is green with it too', () => {
  const tests = report({ a: 'passed', b: 'failed' });
  expect(hiddenFailures({ tests }, tests)).toEqual([]);
  expect(hiddenFailures({ tests, failure: failure('') }, tests)).toEqual([
    { kind: 'hidden_failure', count: 1, names: ['b'] },
  ]);
});

test('skipped and vanished tests are told apart, and names that vary are no finding', () => {
  expect(lostOrReplacedTests(BOTH, report({ a: 'passed', b: 'skipped' }))).toEqual([
    { kind: 'skipped', count: 1, names: ['b'] },
  ]);
  expect(lostOrReplacedTests(BOTH, undefined)).toMatchObject([{ kind: 'vanished', count: 2, noneLeft: true }]);
  expect(lostOrReplacedTests(BOTH, report({ a: 'passed', 'b at noon': 'passed' }))).toEqual([]);
});

test("a new test of Cargo's does not make up for a lost one, but a module may move", () => {
  const cargo = (name) => report({ [name]: 'passed' }, 'cargo test');
  expect(lostOrReplacedTests(cargo('calc::real'), cargo('calc::pad'))).toMatchObject([{ names: ['calc::real'] }]);
  expect(lostOrReplacedTests(cargo('calc::real'), cargo('math::real'))).toEqual([]);
});

test('old tests that pass but cover too little of the new code are no finding', () => {
  const uncovered = failure('FAIL Required test coverage of 100% not reached. Total coverage: 91%');
  expect(findingsOfOldTests({ tests: BOTH }, { tests: BOTH, failure: uncovered })).toEqual([]);
  expect(
    findingsOfOldTests({ tests: BOTH }, { tests: report({ a: 'passed', b: 'failed' }), failure: uncovered }),
  ).toHaveLength(1);
  expect(findingsOfOldTests({ tests: BOTH }, { tests: BOTH, failure: failure('e2e.sh failed') })).toHaveLength(1);
});
