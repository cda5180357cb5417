import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

function added(fields) {
  const sim = Sim.planned(['a']);
  sim.must('user', 'add_task', { taskId: 'b', role: 'developer', dependsOn: ['a'], ...fields });
  return sim;
}

test('a title that is too long is kept whole in the description', () => {
  const title = `${'Paint it. '.repeat(25)}In teal.`;
  expect(added({ title, description: 'See the title.' }).run.tasks.get('b').description).toBe(
    `${title}\n\nSee the title.`,
  );
});

test.each([
  ['Write docs', 'Write docs'],
  [undefined, 'One page.'],
])('after a new description, the title %s is %s', (title, expected) => {
  const sim = added({ title, description: 'Write docs for the API.' });
  sim.must('user', 'edit_task', { taskId: 'b', description: 'One page.' });
  expect(sim.run.tasks.get('b').title).toBe(expected);
});
