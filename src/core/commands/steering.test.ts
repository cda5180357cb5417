import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { actionsFor } from '../../views/actions.ts';

/** `done` has landed, `bad` has failed, `a` is being worked on, and `b` waits for it. */
function midway() {
  const sim = Sim.planned(['done', 'bad', 'a', { taskId: 'b', dependsOn: ['a'] }]).deliver('developer-2');
  sim.must('developer-3', 'complete_task', { status: 'failed' });
  return sim.end('developer-3');
}

test.for([
  ['pause_task', { taskId: 'a' }, { a: 'paused' }, { taskId: 'done' }, 'done already'],
  ['retry_task', { taskId: 'bad' }, { bad: 'running' }, { taskId: 'a' }, 'has not failed'],
  ['reopen_task', { taskId: 'done' }, { done: 'running' }, { taskId: 'a' }, 'has not ended'],
  ['skip_task', { taskId: 'a' }, { a: 'skipped', b: 'running' }, { taskId: 'done' }, 'done already'],
  ['cancel_task', { taskId: 'a' }, { a: 'cancelled', b: 'blocked' }, { taskId: 'x' }, 'no task'],
  ['force_ready', { taskId: 'b' }, { b: 'running' }, { taskId: 'a' }, 'not waiting'],
  ['add_task', { taskId: 'c', role: 'agent' }, { c: 'running' }, { taskId: 'a', role: 'agent' }, 'duplicate'],
  ['add_dependency', { taskId: 'b', dependsOn: 'bad' }, { b: 'blocked' }, { taskId: 'a', dependsOn: 'b' }, 'cycle'],
])('%s acts, and refuses', ([name, args, statuses, wrong, why]) => {
  const sim = midway();
  expect(sim.refusal('user', name, wrong)).toContain(why);
  sim.must('user', name, args);
  expect(Object.fromEntries(sim.report.tasks.map(({ id, status }) => [id, status]))).toMatchObject(statuses);
});

test.for(['assign_task', 'reassign_task'])('%s moves a task with its work', (name) => {
  const sim = midway();
  expect(sim.refusal('user', name, { taskId: 'a', agentId: 'lead' })).toContain('takes no tasks');
  sim.must('user', name, { taskId: 'a', agentId: 'developer-2' });
  expect(sim.told('developer-2').at(-1)).toMatch(/Task a.*work so far/s);
});

test('resume_task, reset_dag, progress, activity and the queries', () => {
  const sim = midway();
  expect(sim.refusal('user', 'resume_task', { taskId: 'a' })).toContain('not paused');
  sim.must('user', 'pause_task', { taskId: 'a' });
  sim.must('user', 'resume_task', { taskId: 'a' });
  for (const name of ['task_status', 'query_tasks']) {
    expect(sim.must('user', name)).toContain('a (developer-1): running');
  }
  expect(sim.must('lead', 'progress', { summary: 'Half.' })).toContain('1 done, 1 failed');
  sim.must('developer-3', 'activity', { action: 'test', summary: 'Ran them.' });
  expect([sim.events('run.milestone'), sim.events('activity.logged')]).toMatchObject([
    [{ summary: 'Half.' }],
    [{ by: 'developer-3' }],
  ]);
  sim.must('user', 'reset_dag');
  expect(sim.report.tasks.map(({ status }) => status)).toEqual(['done', 'cancelled', 'cancelled', 'cancelled']);
  expect(sim.refusal('user', 'reset_dag')).toContain('no task');
});

test('templates are listed, suggested and applied', () => {
  const sim = new Sim().flow();
  expect(sim.must('lead', 'list_templates')).toContain('docs: write (tech-writer), review (code-reviewer)');
  expect(sim.must('lead', 'decompose_task', { task: 'Fix the crash on login' })).toMatch(/bugfix.*"investigate"/s);
  expect(sim.run.tasks.size).toBe(0);
  expect(sim.refusal('lead', 'apply_template', { template: 'x' })).toContain('no template');
  expect(sim.refusal('lead', 'apply_template', { template: 'docs', overrides: { x: {} } })).toContain('no task "x"');
  sim.must('lead', 'apply_template', { template: 'parallel-feature', overrides: { 'track-a': { role: 'designer' } } });
  sim.must('lead', 'apply_template', { template: 'docs' });
  expect([sim.task('track-a').role, sim.task('integrate').dependsOn, sim.task('review-2').dependsOn]).toEqual([
    'designer',
    ['track-a', 'track-b', 'track-c'],
    ['write'],
  ]);
});

test('a decision never confirms itself, the reason goes back, and an accepted one is kept', () => {
  const sim = Sim.planned(['a']);
  for (const title of ['Use tabs', 'Use SQLite']) {
    sim.must('developer-1', 'decision', { title, needsConfirmation: true });
  }
  const [tabs, sqlite] = sim.end('developer-1').wait(86_400_000).report.waitingFor;
  expect(sim.refusal('lead', 'approve', { id: tabs.id })).toContain('only for');
  sim.must('user', 'reject', { id: tabs.id, reason: 'Spaces here.' });
  sim.must('user', 'approve', { id: sqlite.id });
  expect(sim.told('developer-1')[1]).toMatch(/rejected.*Use tabs.*Spaces here/s);
  sim.end('developer-1').deliver('developer-1', 'Done.\n\n**Lessons**\n- Run make first.\nThat is all.').end('lead');
  expect(sim.events('knowledge.noted').map(({ content }) => content)).toEqual(['Use SQLite', 'Run make first.']);
});

test('comments on lines go back to the author, or become a follow-up once landed; ended tasks can be archived', () => {
  const sim = midway();
  const comments = [{ path: 'a.ts', line: 3, code: 'let x', text: 'Make it const.' }];
  expect(sim.refusal('user', 'request_changes', { taskId: 'b', comments })).toContain('no work yet');
  for (const taskId of ['a', 'bad', 'done']) sim.must('user', 'request_changes', { taskId, comments });
  expect(['a', 'bad', 'done-follow-up'].map((id) => sim.task(id).attempts)).toEqual([2, 2, 1]);
  expect(sim.prompts.slice(-3).map(({ text }) => text)).toEqual(
    Array(3).fill(expect.stringContaining('a.ts, line 3: let x\nMake it const.')),
  );

  expect(sim.refusal('user', 'archive_task', { taskId: 'a' })).toContain('not ended');
  expect(sim.refusal('user', 'restore_task', { taskId: 'done' })).toContain('not archived');
  sim.must('user', 'archive_task', { taskId: 'done' });
  expect(sim.run.tasks.get('done').archived).toBe(true);
  sim.must('user', 'restore_task', { taskId: 'done' });
  expect(sim.run.tasks.get('done').archived).toBe(false);
});

test('every action that the app offers for a task is accepted', () => {
  const offered = midway().report.tasks.flatMap((task) =>
    actionsFor(task, false).map(({ name, taskId }) => [name, taskId]),
  );
  expect(offered.filter(([name, taskId]) => !midway().call('user', name, { taskId }).ok)).toEqual([]);
  expect(offered).toHaveLength(13);
});

test.for([
  ['add_dependency', { dependsOn: 'c' }, []],
  ['edit_task', { dependsOn: ['a', 'c'] }, []],
  ['edit_task', { title: 'Another title' }, ['b']],
])('after force_ready, %s with %o decides whether the task waits again', ([name, args, alsoRunning]) => {
  const sim = Sim.planned(['a', 'c', { taskId: 'b', dependsOn: ['a'] }]);
  sim.steer('pause_task', { taskId: 'b' });
  sim.steer('force_ready', { taskId: 'b' });
  sim.steer(name, { taskId: 'b', ...args });
  sim.steer('resume_task', { taskId: 'b' });
  const running = sim.report.tasks.filter(({ status }) => status === 'running').map(({ id }) => id);
  expect(running).toEqual(['a', 'c', ...alsoRunning]);
});

test('the question about paused work names the tasks that are paused now', () => {
  const sim = Sim.planned(['a', 'b', { taskId: 'c', dependsOn: ['a'] }]);
  for (const taskId of ['a', 'b']) sim.steer('pause_task', { taskId });
  while (sim.report.waitingFor.length === 0) sim.busy.length > 0 ? sim.end('lead') : sim.wait(3_600_000);
  sim.steer('skip_task', { taskId: 'b' });
  sim.steer('pause_task', { taskId: 'c' });
  expect(sim.report.waitingFor[0].summary).toContain('paused work: a, c.');
});
