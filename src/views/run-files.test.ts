import { expect, test } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { beginSync } from '../core/rules/sync.ts';
import { kindFor } from '../kinds/kinds.ts';
import { readPrd } from '../plans/prd.ts';
import { recordsOf } from './run-files.ts';

test('a merge of the base branch is among the tasks of the trail, but is no story of its PRD', () => {
  const text = '- [ ] Store';
  const source = { kind: 'prd', file: '/tasks.md', fileName: 'tasks.md', text, prd: readPrd(text) };
  const request = { source, withoutPlanner: true };
  const sim = new Sim({}, {}, (start, found) => kindFor(request).begin(start, request, found)).flow();
  sim.record(beginSync(sim.run, { name: 'main', commit: 'moved' }));
  const records = recordsOf(sim.run);
  expect(records['trail/tasks.md']).toContain('[sync]');
  expect(records['trail/prd.json'].userStories).toMatchObject([{ title: 'Store' }]);
});
