import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const FULL = { reason: 'context_full', detail: 'Prompt is too long' };
const DEVELOPER = 'developer-1';

test('a worker goes on in a new session with its task and its messages, using no attempt and no restart', () => {
  const sim = Sim.planned([{ taskId: 'a', description: 'Paint the door.' }], { limits: { restarts: 0 } });
  sim.must('user', 'agent_message', { to: DEVELOPER, content: 'Use green.' });
  sim.end(DEVELOPER);
  sim.must('user', 'agent_message', { to: DEVELOPER, content: 'Two coats.' });
  sim.end(DEVELOPER).end(DEVELOPER, FULL);
  expect(sim.agent(DEVELOPER).session.reloaded).toBe(false);
  const told = sim.told(DEVELOPER).at(-1);
  expect(told).toMatch(/You are developer-1.*this is a new one.*Use green.*Paint the door.*Two coats/s);
  expect(told.match(/Use green|Two coats/g)).toHaveLength(2);
  expect(sim.deliver(DEVELOPER).task('a')).toMatchObject({ status: 'done', attempts: 1 });
});

test('so do a reviewer and the lead', () => {
  const sim = Sim.planned(['a'], { review: { reviewers: ['code-reviewer'] } }).deliver(DEVELOPER);
  expect(sim.end('code-reviewer-1', FULL).told('code-reviewer-1').at(-1)).toMatch(/a new one.*# Review of task a/s);
  sim.must('user', 'agent_message', { to: 'lead', content: 'How far are we?' });
  expect(sim.end('lead', FULL).told('lead').at(-1)).toMatch(/Build it.*a new one.*How far are we/s);
  expect(['lead', 'code-reviewer-1'].map((id) => sim.agent(id).session.reloaded)).toEqual([false, false]);
});

test('a task whose every session overflows fails after four', () => {
  const sim = Sim.planned(['a']);
  for (let session = 0; session < 4; session++) sim.end(DEVELOPER, FULL);
  expect(sim.task('a')).toMatchObject({ status: 'failed', note: expect.stringContaining('in 4 sessions in a row') });
  expect(sim.told(DEVELOPER)).toHaveLength(4);
});

test('for the lead a person is asked, and a finished turn starts the count again', () => {
  const sim = new Sim().flow();
  for (let session = 0; session < 4; session++) sim.end('lead', FULL);
  expect([sim.busy, sim.report.waitingFor.map(({ kind }) => kind)]).toEqual([[], ['fault']]);
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  sim.end('lead', FULL).must('lead', 'declare_tasks', { tasks: [{ taskId: 'a', role: 'developer' }] });
  expect(sim.end('lead').agent('lead').overflows).toBeUndefined();
});

test('work that was submitted before the overflow lands', () => {
  const sim = Sim.planned(['a']);
  sim.must(DEVELOPER, 'complete_task');
  expect(sim.end(DEVELOPER, FULL).task('a').status).toBe('done');
});
