import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const [A, B] = ['developer-1', 'developer-2'];
const DAY = 86_400_000;

test('a timer wakes its agent, which is not reminded meanwhile', () => {
  const sim = Sim.planned(['a']);
  sim.must(A, 'set_timer', { label: 'ci', delay: '5m', message: 'Look at CI.' });
  sim.must(A, 'set_timer', { label: 'other', delay: 30, message: 'No.' });
  sim.must(A, 'cancel_timer', { label: 'other' });
  expect(sim.must('user', 'list_timers')).toContain(`ci (${A}), in 300 s`);
  expect(sim.end(A).wait(299_000).busy).toEqual([]);
  expect(sim.wait(1000).told(A)[1]).toContain('Look at CI.');
  expect(sim.refusal(A, 'cancel_timer', { label: 'ci' })).toContain('no timer');
  for (const delay of [0, -1, 'soon', '25h']) {
    expect(sim.refusal(A, 'set_timer', { label: 'x', delay, message: 'x' })).toContain('A delay is');
  }
});

test('a repeating timer does not pile up, and is bounded', () => {
  const sim = Sim.planned(['a']);
  sim.must(A, 'set_timer', { label: 'poll', delay: '30s', message: 'Poll.', repeat: true });
  expect(sim.wait(DAY).agent(A).inbox).toHaveLength(1);
  while (sim.task('a').status === 'running') sim.end(A).wait(30_000);
  expect(sim.events('timer.fired')).toHaveLength(100);
});

test('an idle crew sends nothing in a day but the bounded nudges, and none with the heartbeat halted', () => {
  for (const [halted, nudges] of [
    [false, 2],
    [true, 0],
  ]) {
    const sim = Sim.planned(['a']);
    sim.must('user', 'pause_task', { taskId: 'a' });
    expect(sim.refusal('lead', 'resume_heartbeat')).toContain('on already');
    sim.must('lead', 'halt_heartbeat');
    expect(sim.refusal('lead', 'halt_heartbeat')).toContain('off already');
    if (!halted) sim.must('lead', 'resume_heartbeat');
    const before = sim.prompts.length;
    for (let hour = 0; hour < 24; hour++) for (const id of sim.wait(DAY / 24).busy) sim.end(id);
    expect([sim.prompts.length - before, sim.report.waitingFor]).toMatchObject([nudges, [{ kind: 'stall' }]]);
  }
});

test('a lock keeps an overlapping task waiting, lasts while its holder works, and expires with a notice', () => {
  const sim = Sim.planned(['a', 'b']);
  sim.must(A, 'lock_file', { filePath: '/state/worktrees/run/developer-1/src/**' });
  expect(sim.refusal(B, 'lock_file', { filePath: './SRC/a.ts' })).toContain(`locked by ${A}`);
  expect(sim.refusal(B, 'lock_file', { filePath: '../x' })).toContain('not inside');
  expect(sim.refusal(B, 'unlock_file', { filePath: 'src/**' })).toContain(`held by ${A}`);
  sim.must('user', 'add_task', { taskId: 'c', role: 'developer', files: ['src/c.ts'] });
  expect(sim.wait(DAY).task('c').status).toBe('ready');
  sim.must(A, 'set_timer', { label: 'nap', delay: '1h', message: 'Up.' });
  expect(sim.end(A).wait(300_000).task('c').status).toBe('running');
  expect(sim.wait(3_300_000).told(A)[1]).toContain('has expired');

  sim.must(B, 'lock_file', { filePath: 'docs' });
  sim.must(B, 'unlock_file', { filePath: 'docs/' });
  sim.must(B, 'lock_file', { filePath: 'lib' });
  expect(sim.deliver(B).run.locks.size).toBe(0);
});

test('alerts come from the journal and the clock', () => {
  const sim = Sim.planned(['a', 'b', 'c', { taskId: 'd', dependsOn: ['a', 'b', 'c'] }], { budget: { limit: 10 } });
  expect(sim.report.alerts).toEqual([]);
  for (const id of [A, B]) {
    sim.record([
      { type: 'permission.judged', agentId: id, what: 'edit', allowed: true, by: 'mode', why: '', writes: ['x.ts'] },
    ]);
  }
  sim.record([{ type: 'usage.recorded', agentId: A, usage: { costUsd: 8, context: { used: 85, size: 100 } } }]);
  sim.must(B, 'decision', { title: 'Which?', needsConfirmation: true });
  sim.must('user', 'cancel_task', { taskId: 'c' });
  expect(sim.wait(600_000).report.alerts.map(({ kind, about }) => `${kind} ${about}`)).toEqual([
    `stuck_agent ${A}`,
    'blocked_task d',
    `context_pressure ${A}`,
    'shared_file x.ts',
    'stale_decision run-1',
    'budget run',
  ]);
});

test('a timer ends with the task that it was set for', () => {
  const sim = Sim.planned(['a', 'b']);
  sim.must(A, 'set_timer', { label: 'poll', delay: '5m', message: 'Poll.', repeat: true });
  expect(sim.deliver(A).wait(DAY).told(A)).toHaveLength(1);
});
