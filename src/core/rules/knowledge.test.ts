import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { knowledgeToKeep } from './knowledge.ts';

test('of two decisions with one title the later is kept, and only once', () => {
  const sim = Sim.planned(['a']);
  for (const rationale of ['Use SQLite', 'Use Postgres'])
    sim.must('developer-1', 'decision', { title: 'Database', rationale });
  for (const id of sim.run.decisions.keys()) sim.steer('approve', { id });
  const kept = knowledgeToKeep(sim.run);
  expect(kept).toMatchObject([{ content: expect.stringContaining('Use Postgres') }]);
  sim.record(kept);
  expect(knowledgeToKeep(sim.run)).toEqual([]);
});
