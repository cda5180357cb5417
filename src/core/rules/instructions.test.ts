import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const comment = (sim, text) =>
  sim.must('user', 'request_changes', { taskId: 'a', comments: [{ path: 'a', line: 1, text }] });
const question = (sim) => sim.report.waitingFor.find(({ kind }) => kind === 'change').id;
const held = (limits = {}) =>
  Sim.planned(['a'], { limits, workspace: { setup: '', protect: ['a.txt'] } }).deliver('developer-1');

test('comments that are sent one at a time to a paused run arrive together, in one new attempt', () => {
  const sim = Sim.planned(['a'], { review: { reviewers: ['code-reviewer'] } }).deliver('developer-1');
  sim.must('user', 'pause_run');
  for (const text of ['Apricot.', 'Blueberry.']) comment(sim, text);
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  expect(sim.told('developer-1').at(-1)).toMatch(/Apricot\..*Blueberry\./s);
  expect(sim.task('a').attempts).toBe(2);
  expect(sim.deliver('developer-1').told('code-reviewer-1').at(-1)).toMatch(/Apricot\..*Blueberry\./s);
});

test('comments for an author at work interrupt it, and share one new attempt', () => {
  const sim = Sim.planned(['a']);
  for (const text of ['Apricot.', 'Blueberry.']) comment(sim, text);
  expect(sim.told('developer-1').at(-1)).toMatch(/Apricot\..*Blueberry\./s);
  expect(sim.deliver('developer-1').task('a')).toMatchObject({ status: 'done', attempts: 2 });
});

test('a reason and a later comment both arrive, even after the last attempt', () => {
  const sim = held({ attempts: 1 });
  sim.call('user', 'reject', { id: question(sim), reason: 'Apricot.' });
  comment(sim, 'Blueberry.');
  expect(sim.told('developer-1').at(-1)).toMatch(/Apricot\..*Blueberry\./s);
  expect(sim.task('a').attempts).toBe(2);
});

test('a held task that is resumed with instructions goes back to its author', () => {
  const sim = held();
  sim.must('user', 'pause_task', { taskId: 'a' });
  sim.must('user', 'resume_task', { taskId: 'a', instructions: 'Apricot.' });
  expect(sim.told('developer-1').at(-1)).toContain('Apricot.');
  expect(sim.report.waitingFor).toEqual([]);
});

test('a paused task that is approved lands only once it is resumed', () => {
  const sim = held();
  sim.must('user', 'pause_task', { taskId: 'a' });
  sim.must('user', 'approve', { id: question(sim) });
  expect(sim.task('a').status).toBe('paused');
  sim.must('user', 'resume_task', { taskId: 'a' });
  expect(sim.task('a').status).toBe('done');
});

test('the note of an approval reaches the author before the work lands', () => {
  const sim = held();
  sim.must('user', 'approve', { id: question(sim), reason: 'Apricot.' });
  expect(sim.told('developer-1').at(-1)).toContain('Apricot.');
  expect(sim.task('a').status).toBe('checking');
  expect(sim.end('developer-1').task('a')).toMatchObject({ status: 'done', attempts: 1 });
});

test('a comment on a removed line says so to the author', () => {
  const sim = Sim.planned(['a']);
  const comments = [{ path: 'a.txt', line: 2, removed: true, code: 'two', text: 'Keep it.' }];
  sim.steer('request_changes', { taskId: 'a', comments });
  sim.deliver('developer-1');
  expect(sim.told('developer-1').at(-1)).toContain('a.txt, removed line 2: two');
});
