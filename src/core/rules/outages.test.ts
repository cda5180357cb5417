import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const DOWN = { reason: 'unavailable', detail: '429' };

test('agents that fail together wait together, twice as long each time', () => {
  const sim = Sim.planned(['a', 'b']);
  const waits = [];
  for (let round = 0; round < 3; round++) {
    for (const id of sim.busy) sim.end(id, DOWN);
    waits.push(sim.wakeAt - sim.now);
    expect([sim.busy, sim.report.status]).toEqual([[], 'running']);
    sim.wait(sim.wakeAt - sim.now);
  }
  expect(waits).toEqual([5000, 10_000, 20_000]);
  sim.deliver('developer-1');
  expect(sim.report.outages).toEqual([]);
});

test('after an hour of it, a person is asked once', () => {
  const sim = Sim.planned(['a']);
  const start = sim.now;
  while (sim.end('developer-1', DOWN).report.status === 'running') sim.wait(sim.wakeAt - sim.now);
  expect(Math.floor((sim.now - start) / 600_000)).toBe(6);
  const [question] = sim.report.waitingFor;
  expect([question.kind, sim.task('a').waitsForUser]).toEqual(['provider', true]);
  sim.must('user', 'approve', { id: question.id });
  expect(sim.deliver('developer-1').task('a')).toMatchObject({ status: 'done', attempts: 1 });
});

test('a run that the user stopped does not come back when the wait is over', () => {
  const sim = Sim.planned(['a']).end('developer-1', DOWN);
  sim.must('user', 'stop_run');
  expect(sim.wait(86_400_000).told('developer-1')).toHaveLength(1);
});

test('a message in a prompt that was turned away is given again', () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'agent_message', { to: 'lead', content: 'Use tabs.' });
  expect(sim.end('lead', DOWN).wait(5000).told('lead').at(-1)).toMatch(/in case it did not reach you.*Use tabs/s);
});
