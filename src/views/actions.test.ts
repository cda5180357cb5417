import { expect, test } from 'vitest';
import { node, planOf, stage } from '../../test/helpers/plans.ts';
import { prd } from '../../test/helpers/prd-sim.ts';
import { Sim } from '../../test/helpers/sim.ts';
import { WorkflowSim } from '../../test/helpers/workflow-sim.ts';
import { isFinished } from '../core/state/run.ts';
import { actionsFor, canRetryRun } from './actions.ts';

/** In each kind of run, `a` is being worked on, `b` needs it, and `c` needs `b`. */
const RUNS = {
  crew: () => Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }, { taskId: 'c', dependsOn: ['b'] }]),
  prd: () => prd([{ id: 'a' }, { id: 'b', dependsOn: ['a'] }, { id: 'c', dependsOn: ['b'] }]),
  workflow: () =>
    new WorkflowSim(
      planOf(
        stage('s', [node('a')]),
        stage('t', [node('b', { consumes: ['a'] })]),
        stage('u', [node('c', { consumes: ['b'] })]),
      ),
    ),
};

function endLeadTurns(sim) {
  for (sim.wait(5000); sim.busy.includes('lead'); sim.wait(5000)) sim.end('lead');
  return sim;
}

function fail(sim) {
  if (sim.run.workflow) return sim.reply('a-writer', '');
  sim.must('developer-1', 'complete_task', { status: 'failed', summary: 'No way.' });
  return sim.end('developer-1');
}

const STEPS = {
  running: () => {},
  submitted: (sim) => (sim.run.workflow ? sim.reply('a-writer', 'Text') : sim.deliver('developer-1')),
  paused: (sim) => sim.steer('pause_task', { taskId: 'a' }),
  skipped: (sim) => sim.steer('skip_task', { taskId: 'a' }),
  stopped: (sim) => sim.steer('stop_run'),
  cancelled: (sim) => sim.steer('cancel_task', { taskId: 'a' }),
  failed: fail,
};

function runAfter(kind, step) {
  const sim = RUNS[kind]();
  STEPS[step](sim);
  return endLeadTurns(sim);
}

const KINDS = Object.keys(RUNS);

test.for(KINDS.flatMap((kind) => Object.keys(STEPS).map((step) => [kind, step])))(
  'in a %s run whose first task is %s, each task offers a way on, and each offer is accepted',
  ([kind, step]) => {
    const { report, run } = runAfter(kind, step);
    for (const task of report.tasks) {
      const actions = actionsFor(task, isFinished(run));
      expect(
        actions.filter(({ name }) => name !== 'archive_task'),
        task.id,
      ).not.toEqual([]);
      const refused = actions.filter(({ name, taskId }) => !runAfter(kind, step).call('user', name, { taskId }).ok);
      expect(refused).toEqual([]);
    }
    expect(runAfter(kind, step).call('user', 'retry_run').ok).toBe(canRetryRun(report.tasks));
  },
);

test.for(KINDS)('a %s run says what a cancellation blocks, before and after, and why it then failed', (kind) => {
  const sim = RUNS[kind]();
  const { seq } = sim.run;
  expect(sim.steer('preview_cancel', { taskId: 'c' })).toBe('No other task needs c.');
  expect([sim.steer('preview_cancel', { taskId: 'a' }), sim.run.seq]).toEqual(['This blocks b, c.', seq]);
  expect(sim.steer('cancel_task', { taskId: 'a' })).toBe('a is cancelled. This blocks b, c.');
  const { status, reason, tasks } = endLeadTurns(sim).report;
  expect([status, reason]).toEqual(['failed', 'a was cancelled (by the user). So b, c could not run.']);
  expect(tasks.map(({ blockedBy }) => blockedBy)).toEqual([undefined, 'a', 'a']);
});

test.for(KINDS)('a failed %s run says why, and goes on with a retry or without the task', (kind) => {
  const retried = runAfter(kind, 'failed');
  expect(retried.report.reason).toMatch(/^a failed: .+\. So b, c could not run\.$/);
  retried.steer('retry_run', { instructions: 'Use the other door.' });
  expect(retried.prompts.findLast(({ taskId }) => taskId === 'a').text).toContain('Use the other door.');

  const skipped = runAfter(kind, 'failed');
  skipped.steer('skip_task', { taskId: 'a' });
  expect(skipped.task('b').status).toBe('running');
});

test('a run that an earlier release ended without a reason is given one', () => {
  const sim = RUNS.crew();
  sim.record([
    { type: 'task.closed', taskId: 'b', as: 'failed', reason: 'it broke' },
    { type: 'run.finished', as: 'failed' },
  ]);
  expect(sim.report.reason).toBe('b failed: it broke. So c could not run.');
});

test('a blocked task offers no pause, but one that was paused before can be resumed', () => {
  const sim = Sim.planned(['a', 'z', { taskId: 'b', dependsOn: ['a'] }, { taskId: 'c', dependsOn: ['a'] }]);
  sim.steer('pause_task', { taskId: 'b' });
  sim.steer('cancel_task', { taskId: 'a' });
  const offered = (id) => actionsFor(sim.task(id), false).filter(({ name }) => /^(pause|resume)_task$/.test(name));
  expect([offered('b'), offered('c')]).toMatchObject([[{ name: 'resume_task' }], []]);
});
