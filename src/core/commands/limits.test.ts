import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const [A, B] = ['developer-1', 'developer-2'];

test.for([
  [A, 'agent_message', () => ({ to: B, content: 'Look.' }), 200, '200 messages'],
  [A, 'create_group', (n) => ({ name: `g${n}` }), 200, '200 groups'],
  [A, 'lock_file', (n) => ({ filePath: `${n}.ts` }), 2000, '2000 locks'],
  [A, 'set_timer', (n) => ({ label: `t${n}`, delay: 60, message: 'Look.' }), 20, '20 timers'],
  ['lead', 'request_limit_change', (n) => ({ limit: 60 + n }), 20, '20 of your questions'],
])('%s may call %s up to its limit, which the refusal names', ([by, name, args, most, refusal]) => {
  const sim = Sim.planned(['a', 'b']);
  const answers = Array.from({ length: most }, (_, n) => sim.call(by, name, args(n)));
  expect(answers.filter(({ ok }) => !ok)).toEqual([]);
  expect(sim.refusal(by, name, args(most))).toContain(refusal);
});

test('a lock can be renewed when the run has room for no other', () => {
  const sim = Sim.planned(['a']);
  sim.record(Array.from({ length: 2000 }, (_, n) => ({ type: 'lock.taken', path: `${n}.ts`, holder: A })));
  expect(sim.must(A, 'lock_file', { filePath: '0.ts' })).toBe('Locked 0.ts.');
});

test('of tasks with 500 files each, only those that share one wait', () => {
  const task = (taskId, last) => ({
    taskId,
    files: [...Array.from({ length: 499 }, (_, n) => `${taskId}/${n}.ts`), last],
  });
  const sim = Sim.planned([task('a', 'lib/*.ts'), task('b', 'lib/b.ts'), task('c', 'lib/c.md')]);
  expect(sim.busy.map((id) => sim.agent(id).turn.taskId)).toEqual(['a', 'c']);
});
