import { expect, test } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { commandsForEdits, editablePlan } from './editable-plan.ts';

const spec = (id, more = {}) => {
  return { id, title: id, description: id, role: 'developer', dependsOn: [], files: [], acceptance: [], ...more };
};
const TASKS = [
  spec('1.10', { description: 'yes: no\n\n  # not a comment\n', acceptance: ['null', '- dash'], files: ['*.ts'] }),
  spec('b', { dependsOn: ['1.10'], cast: 'claude:opus' }),
];

test.for([
  ['as it was written', (text) => text],
  ['with a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('a plan that is saved %s changes nothing', ([, save]) => {
  expect(commandsForEdits(TASKS, save(editablePlan(TASKS)))).toEqual([]);
});

test('edits, additions and deletions are carried out, also when they turn a dependency round', () => {
  const sim = Sim.planned(['first', 'a', 'b', 'c'].map((taskId, i, ids) => ({ taskId, dependsOn: ids.slice(0, i) })));
  sim.record([{ type: 'plan.held', mode: 'ask' }]);
  const tasks = () => [...sim.run.tasks.values()].filter(({ phase }) => phase === 'open');
  const edited = `
- { id: a, title: a, description: Later., dependsOn: [b, new] }
- { id: b, title: b, description: b, dependsOn: first }
- { id: new, description: More., model: small, dependsOn: [b] }`;
  for (const { name, args } of commandsForEdits(tasks(), edited)) sim.must('user', name, args);
  expect(tasks().map(({ id, description, dependsOn, cast }) => [id, description, dependsOn, cast])).toEqual([
    ['a', 'Later.', ['b', 'new'], undefined],
    ['b', 'b', ['first'], undefined],
    ['new', 'More.', ['b'], 'small'],
  ]);
});

test.for([
  ['', 'no task left'],
  ['- id: a\n title: [', 'not valid YAML'],
  ['- { id: a, colour: red }', 'colour'],
  ['- id: a\n- id: a', 'Two tasks'],
])('%j is refused', ([text, why]) => {
  expect(() => commandsForEdits(TASKS, text)).toThrow(why);
});
