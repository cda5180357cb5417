import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

test.for([
  ['I made the file.', 'I made the file.'],
  ['', 'nothing'],
])('an author that twice submits nothing fails, and its words are marked as its own: %j', ([words, shown]) => {
  const sim = Sim.planned(['a']).end('developer-1', { words }).end('developer-1', { words });
  expect(sim.report.tasks[0]).toMatchObject({
    status: 'failed',
    note: `developer-1 twice ended its turn without calling complete_task. It said: ${shown}`,
  });
});
