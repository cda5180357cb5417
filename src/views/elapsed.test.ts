import { expect, test } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { driverEnded } from '../core/rules/processes.ts';
import { elapsedAt, timeAfter } from '../core/state/breaks.ts';
import { scorecardsOf, tallyOf, timeAndCostOf } from './figures.ts';
import { RunHistory } from './history.ts';
import { shownStatus } from './summary.ts';

const DAY = 86_400_000;
const A = 'developer-1';

/** Lets time pass with no process to drive the run. */
function sleep(sim, ms) {
  sim.now += ms;
  return sim;
}

function agentMs(sim) {
  const history = new RunHistory();
  for (const text of sim.journal) history.add(JSON.parse(text));
  return timeAndCostOf(sim.run, history, sim.now).agentMs;
}

function resume(sim) {
  sim.record([{ type: 'run.resumed' }]);
  return sim.flow();
}

test('elapsed time ends with the run, and goes on from there when it is reopened', () => {
  const sim = Sim.planned(['a']).wait(10_000).deliver(A).end('lead');
  expect(sim.run.mode).toBe('done');
  sleep(sim, DAY).must('user', 'remember', { key: 'late', content: 'A note.' });
  expect(sim.report.elapsedMs).toBe(10_000);
  sim.call('user', 'add_task', { taskId: 'b', role: 'developer' });
  resume(sleep(sim, DAY)).wait(5000);
  expect([sim.report.status, sim.report.elapsedMs]).toEqual(['running', 15_000]);
});

test.for([
  ['with a later sign of life', 7000, 7000],
  ['with none', 0, 0],
])('a crash %s ends the time there, however late it is noticed', ([, alive, expected]) => {
  const sim = Sim.planned(['a']);
  const aliveAt = sim.now + alive;
  sleep(sim, DAY).record(driverEnded(sim.run, () => aliveAt));
  expect([sim.report.elapsedMs, agentMs(sim)]).toEqual([expected, expected]);
  expect(driverEnded(sim.run, () => sim.now)).toEqual([]);
  resume(sleep(sim, DAY)).wait(3000);
  expect([sim.report.elapsedMs, agentMs(sim)]).toEqual([expected + 3000, expected + 3000]);
});

test('a crash before any agent has started is noticed too, or else shows in the resume', () => {
  expect(driverEnded(new Sim().run, () => 0)).toHaveLength(1);
  expect(resume(sleep(new Sim(), DAY)).wait(1000).report.elapsedMs).toBe(1000);
});

test('resuming a run that is going loses no time', () => {
  expect(resume(Sim.planned(['a']).wait(9000)).report.elapsedMs).toBe(9000);
});

test('a pause is not counted, but a question beside which work goes on is', () => {
  const sim = Sim.planned(['a', 'b']).wait(1000);
  sim.must(A, 'decision', { title: 'Which?', needsConfirmation: true });
  sim.end(A).wait(2000).must('user', 'pause_run');
  for (const id of sim.busy) sim.end(id, { reason: 'cancelled' });
  sim.wait(DAY);
  expect(sim.report.elapsedMs).toBe(3000);
  sim.must('user', 'approve', { id: sim.report.waitingFor.find(({ kind }) => kind === 'pause').id });
  expect(sim.wait(4000).report.elapsedMs).toBe(7000);
});

test('a replay can find the moment of any elapsed time', () => {
  const run = { startedAt: 100, breaks: [{ from: 110, to: 500 }, { from: 520, to: 900 }, { from: 905 }] };
  const moments = [0, 9, 10, 29, 30, 35, 99].map((elapsed) => timeAfter(run, elapsed));
  expect(moments).toEqual([100, 109, 500, 519, 900, 905, 905]);
  expect(moments.map((moment) => elapsedAt(run, moment))).toEqual([0, 9, 10, 29, 30, 35, 35]);
});

test('a stopped run shows no work under way, and counts all that it had to do', () => {
  const sim = Sim.planned(['a', 'b', { taskId: 'c', dependsOn: ['b'] }, { taskId: 'old', dependsOn: ['b'] }]);
  sim.record([{ type: 'task.landed', taskId: 'old' }]);
  sim.deliver(sim.task('a').agentId).call('user', 'stop_run');
  expect(sim.report.tasks.map(({ status }) => status)).toEqual(['done', 'running', 'pending', 'done']);
  expect(sim.report.tasks.map(shownStatus)).toEqual(['done', 'stopped', 'pending', 'done']);
  expect(sim.report.agents.find(({ id }) => id === sim.task('b').agentId).status).toBe('idle');
  expect(tallyOf(sim.run)).toEqual({ tasks: 3, landed: 1, ended: 1, firstTry: 1, notStarted: 1, doneBefore: 1 });
  expect(scorecardsOf(sim.run)).toMatchObject([{ tasks: 2, landed: 1, firstTryRate: 1, meanAttempts: 1 }]);
});

test('elapsed time stands still while all that is left is paused or needs a paused task', () => {
  const sim = Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }, { taskId: 'c', dependsOn: ['b'] }]);
  sim.steer('pause_task', { taskId: 'b' });
  sim.wait(3000).deliver(A);
  while (sim.busy.includes('lead')) sim.end('lead');
  expect(sleep(sim, DAY).report.elapsedMs).toBe(3000);
  sim.steer('resume_task', { taskId: 'b' });
  expect(sim.wait(2000).report.elapsedMs).toBe(5000);
});
