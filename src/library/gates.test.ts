import { expect } from 'vitest';
import { test } from '../../test/helpers/library.ts';
import { node, planOf, stage } from '../../test/helpers/plans.ts';

const gated = planOf(stage('s', [node('a')]), stage('t', [node('b', { consumes: ['a'] })], { gate: 'human' }));

test('a rerun asks a rejected gate again, and an answer can have the earlier stage redone', async ({ lab }) => {
  const answers = [{ approved: false, reason: 'Not yet' }, { redo: 'Shorter' }, true];
  const options = { approve: () => answers.shift(), resume: true };
  expect(await lab.run(gated, undefined, options)).toMatchObject({ status: 'failed' });
  expect(await lab.run(gated, undefined, { ...options, rerunFailed: true })).toMatchObject({ status: 'done', done: 2 });
  expect(lab.calls.map(({ nodeId }) => nodeId)).toEqual(['a', 'a', 'b']);
  expect(lab.asked('a')[1].prompt).toMatch(/Not yet.*Shorter.*Text of a/s);
});

test('a redo that is refused is an error', async ({ lab }) => {
  await expect(lab.run(gated, undefined, { approve: () => ({ redo: '' }) })).rejects.toThrow('reason');
});
