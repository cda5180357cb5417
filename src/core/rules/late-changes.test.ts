import { expect, test } from 'vitest';
import { prd } from '../../../test/helpers/prd-sim.ts';
import { Sim } from '../../../test/helpers/sim.ts';

const askForChange = (sim) => sim.steer('agent_message', { to: 'developer-1', content: 'Make it blue.' });

test('an author answers a message in the folder of its own work before it takes another task', () => {
  const sim = Sim.planned(['a', 'b'], { limits: { parallelTasks: 1 } });
  askForChange(sim);
  sim.deliver('developer-1');
  expect(sim.told('developer-1').at(-1)).toMatch(/your work on a, which has not landed.*Make it blue/s);
  expect(sim.task('a').status).not.toBe('done');
  sim.edited.add('developer-1');
  expect(sim.end('developer-1').task('a')).toMatchObject({ status: 'done', attempts: 2 });
});

test('a change that is lost with its machine before it was saved is asked for again', () => {
  const sim = Sim.planned(['a']).deliver('developer-1').end('lead');
  askForChange(sim);
  sim.record([
    { type: 'turn.ended', agentId: 'developer-1', end: { reason: 'finished', words: 'It is blue.' } },
    { type: 'agent.displaced', agentId: 'developer-1', why: 'the worker is gone' },
  ]);
  expect(sim.flow().busy).toEqual(['developer-1']);
  expect(sim.told('developer-1').at(-1)).toMatch(/the worker is gone.*Make it blue/s);
  sim.edited.add('developer-1');
  sim.end('developer-1');
  expect(sim.run.tasks.get('a-follow-up')).toMatchObject({ phase: 'done', description: 'Make it blue.' });
});

test('in a finished PRD run, a late change lands only once the planner has approved it', () => {
  const sim = prd([{ id: 'a' }]).deliver('developer-1');
  const approve = (taskId) => {
    sim.must('lead', 'direct', { action: 'APPROVE', taskId, reason: 'Good.' });
    return sim.end('lead').report.status;
  };
  expect(approve('a')).toBe('done');
  askForChange(sim);
  sim.edited.add('developer-1');
  expect(sim.end('developer-1').task('a-follow-up').status).toBe('in_review');
  expect(approve('a-follow-up')).toBe('done');
});

test('in a paused run, work whose author has yet to read a message is on hold', () => {
  const sim = Sim.planned(['a']);
  askForChange(sim);
  sim.steer('pause_run');
  sim.deliver('developer-1');
  expect(sim.task('a')).toMatchObject({ status: 'checking', onHold: true });
  sim.steer('approve', { id: sim.report.waitingFor[0].id });
  expect(sim.task('a').onHold).toBeUndefined();
  expect(sim.end('developer-1').task('a').status).toBe('done');
});
