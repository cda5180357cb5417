import { expect, test } from 'vitest';
import { Sim } from '../../test/helpers/sim.ts';
import { criticalPath } from '../core/state/graph.ts';
import { fold } from '../kinds/kinds.ts';
import { activityByAgent, flowOf, messageCounts, scorecardsOf, tallyOf, timeAndCostOf, tokenCurve } from './figures.ts';
import { historyAt, RunHistory } from './history.ts';
import { Replay } from './replay.ts';
import { concernsOf, shownRunStatus, shownStatus } from './summary.ts';

const [A, B] = ['developer-1', 'developer-2'];
const entriesOf = (sim) => sim.journal.map((text) => JSON.parse(text));

/** Two tasks side by side for 10 s, at $1 each; then `b` is redone in 10 s, for $2. */
function played() {
  const sim = Sim.planned(['a', 'b']).wait(10_000);
  const tokens = { input: 90, output: 10, cacheRead: 0, cacheWrite: 0 };
  const spend = (agentId, taskId, costUsd) =>
    sim.record([{ type: 'usage.recorded', agentId, taskId, usage: { costUsd, tokens } }]);
  spend(A, 'a', 1);
  spend(B, 'b', 1);
  sim.must(A, 'broadcast', { content: 'Done.' });
  sim.deliver(A).must('user', 'request_changes', { taskId: 'b', comments: [{ path: 'b', line: 1, text: 'No.' }] });
  sim.wait(10_000);
  spend(B, 'b', 2);
  sim.deliver(B).end('lead');
  const history = new RunHistory();
  for (const entry of entriesOf(sim)) history.add(entry);
  return { run: sim.run, now: sim.now, history };
}

test('the figures of a known run', () => {
  const { run, now, history } = played();
  expect(timeAndCostOf(run, history, now)).toMatchObject({
    elapsedMs: 20_000,
    agentMs: 30_000,
    purposes: [
      { ms: 0 },
      { purpose: 'work', ms: 20_000, costUsd: 2 },
      { ms: 0 },
      { purpose: 'rework', ms: 10_000, costUsd: 2 },
    ],
  });
  expect(scorecardsOf(run)).toMatchObject([
    { landed: 2, firstTryRate: 0.5, meanAttempts: 1.5, perLanded: { costUsd: 2 } },
  ]);
  expect(flowOf(historyAt(history, now - 1)).at(-1)).toMatchObject({ done: 1, working: 1, waiting: 0 });
  expect(tokenCurve(history).map(({ tokens }) => tokens)).toEqual([100, 200, 300]);
  expect(Object.fromEntries(activityByAgent(run, history, now, 2))).toEqual({
    lead: [0, 0],
    [A]: [1, 0],
    [B]: [1, 1],
  });
  expect(messageCounts(run)).toEqual([
    { from: A, to: 'lead', count: 1 },
    { from: A, to: B, count: 1 },
  ]);
});

test('the flow counts a task with candidates once', () => {
  const sim = Sim.planned(['a'], { limits: { bestOf: 2 } });
  const history = new RunHistory();
  const flowNow = () => {
    for (const entry of entriesOf(sim).slice(history.entries.length)) history.add(entry);
    return flowOf(history).at(-1);
  };
  expect(flowNow()).toMatchObject({ waiting: 0, working: 1 });
  sim.steer('cancel_task', { taskId: 'a' });
  expect(flowNow()).toMatchObject({ working: 0, checking: 0, dropped: 1 });
  expect(history.phases.filter(({ end }) => end === undefined)).toEqual([]);
});

test('a task has started once its candidates have', () => {
  const { run } = Sim.planned(['a'], { limits: { bestOf: 2 } });
  expect(tallyOf(run)).toMatchObject({ tasks: 1, notStarted: 0, ended: 0 });
  expect(scorecardsOf(run)).toMatchObject([{ model: 'no candidate chosen', tasks: 1 }]);
});

test('a replay, forwards or back, is the fold stopped early', () => {
  const sim = Sim.planned(Array.from({ length: 20 }, (_, i) => `t${i}`));
  while (sim.run.mode === 'active') {
    for (let i = 0; i < 250; i++) sim.record([{ type: 'usage.recorded', agentId: 'lead', usage: { costUsd: 1 } }]);
    const [id] = sim.wait(1000).busy;
    sim[id === 'lead' ? 'end' : 'deliver'](id);
  }
  const entries = entriesOf(sim);
  const replay = new Replay(entries);
  for (const second of [21, 3, 18, 17, 0, 9, 21]) {
    const time = sim.run.startedAt + second * 1000;
    expect(replay.at(time)).toEqual(fold(entriesOf(sim).filter(({ at }) => at <= time)));
  }
});

test('the light is never green while something is stuck', () => {
  const sim = Sim.planned(['a', { taskId: 'b', dependsOn: ['a'] }, 'c']);
  const lights = (more = {}) => concernsOf([{ ...sim.report, ...more }]).map(({ light }) => light);
  expect([lights(), lights({ status: 'stopped', adrift: true }), criticalPath(sim.run)]).toEqual([
    [],
    ['red'],
    ['a', 'b'],
  ]);
  sim.must(A, 'decision', { title: 'Which?', needsConfirmation: true });
  expect(lights()).toEqual(['yellow']);
  sim.wait(300_000);
  expect(lights()).toEqual(['red', 'yellow']);
});

test('the light is yellow for a paused task, a stopped run with questions, and a failure that no run follows', () => {
  const sim = Sim.planned(['a', 'b']);
  const summary = (more = {}) => ({ ...sim.report, title: 'Paint', notices: [], adrift: false, ...more });
  const texts = (...runs) => concernsOf(runs).map(({ light, text }) => `${light} ${text}`);
  const [failed, stopped] = [{ status: 'failed' }, { status: 'stopped' }];
  const later = { status: 'done', startedAt: new Date(sim.now + 1).toISOString() };
  expect(texts(summary(stopped))).toEqual([]);
  expect(texts(summary(failed), summary({ ...later, project: '/other' }))).toEqual(['yellow Failed: Paint']);
  expect(texts(summary(failed), summary(later))).toEqual([]);
  expect(texts(summary({ ...later, pullRequestTrouble: 'The push was refused.' }))).toEqual([
    'yellow Pull request of "Paint": The push was refused.',
  ]);
  sim.must('user', 'pause_task', { taskId: 'b' });
  expect(texts(summary())).toEqual(['yellow 1 task paused']);
  sim.must(A, 'decision', { title: 'Which?', needsConfirmation: true });
  expect(texts(summary(stopped))).toEqual(['yellow Stopped with 1 question open: Paint']);
});

test('a run that is stopped while it is paused no longer asks about the pause', () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'pause_run', {});
  expect(sim.report.waitingFor).toMatchObject([{ kind: 'pause' }]);
  sim.must('user', 'stop_run', {});
  expect(sim.report.waitingFor).toEqual([]);
});

test('in a paused run, a task is on hold once its turn has ended', () => {
  const sim = Sim.planned(['a', 'b']);
  const shown = () => [shownRunStatus(sim.report), ...sim.report.tasks.map(shownStatus)];
  sim.must('user', 'pause_run');
  expect(shown()).toEqual(['paused', 'running', 'running']);
  sim.end(A);
  expect(shown()).toEqual(['paused', 'on_hold', 'running']);
  sim.must('user', 'approve', { id: sim.report.waitingFor[0].id });
  expect(shown()).toEqual(['running', 'running', 'running']);
});

test('a task is on hold once its candidates are', () => {
  const sim = Sim.planned(['a'], { limits: { bestOf: 2 } });
  sim.steer('pause_run');
  sim.end(A);
  expect(shownStatus(sim.task('a'))).toBe('running');
  sim.end(B);
  expect(shownStatus(sim.task('a'))).toBe('on_hold');
});

test('a task that was reopened and cancelled says that its earlier work stays', () => {
  const sim = Sim.planned(['a', 'b']).deliver(A);
  sim.steer('reopen_task', { taskId: 'a' });
  sim.steer('cancel_task', { taskId: 'a' });
  expect(sim.task('a').note).toBe('by the user; what it had landed before stays');
});
