import { expect, test } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { highlightsOf } from './highlights.ts';

test('a decision is a highlight once it no longer waits, with the answer that it got', () => {
  const sim = Sim.planned(['a']);
  const texts = () => highlightsOf(sim.run, []).map(({ text }) => text);
  sim.must('developer-1', 'decision', { title: 'Use cents', rationale: 'They are exact.' });
  sim.must('developer-1', 'decision', { title: 'Drop v1', rationale: 'It is old.', needsConfirmation: true });
  expect(texts()).toEqual(['Decision by developer-1: Use cents']);
  const [recorded, pending] = sim.run.decisions.keys();
  sim.steer('reject', { id: recorded });
  sim.steer('approve', { id: pending });
  expect(texts()).toEqual([
    'Decision by developer-1, rejected by you: Use cents',
    'Decision by developer-1, accepted by you: Drop v1',
  ]);
});
