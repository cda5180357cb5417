import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { summarize } from '../../cli/views/summary.ts';
import { kindFor } from '../../kinds/kinds.ts';
import { readPrd } from '../../plans/prd.ts';
import { narrate } from '../../views/narration.ts';
import { describeRun } from '../../views/pull-request-text.ts';
import { actOnFeedback, roundsUsed, syncWithForge } from './pull-request.ts';

const BOUNDS = { rounds: 1, budget: 10 };

/** A finished run with no lead, in which two agents try each task, and whose pull request is followed. */
function followed() {
  const text = '- [x] Old\n- [ ] New';
  const source = { kind: 'prd', file: '/tasks.md', fileName: 'tasks.md', text, prd: readPrd(text) };
  const request = { source, withoutPlanner: true };
  const begin = (start, found) => kindFor(request).begin(start, request, found);
  const sim = new Sim({ limits: { bestOf: 2 } }, {}, begin).flow();
  for (const id of sim.busy) sim.deliver(id);
  sim.record([{ type: 'pr.followed' }]);
  return sim;
}

function reopen(sim, events) {
  sim.record([...events, { type: 'run.resumed' }]);
  return sim.flow();
}

function onComment({ run }, key) {
  const comment = { key, url: 'https://example.com/1', author: 'ann', mayWrite: true, text: 'Shout it.' };
  return actOnFeedback(run, { jobs: [], jobKeys: [], comments: [comment], commentKeys: [key] }, BOUNDS);
}

test('the text names neither candidates nor the stories that were done before the run', () => {
  const { report } = followed();
  expect(describeRun(report).match(/^- \*\*.*/gm)).toEqual([`- **New** · ${report.head} · Done.`]);
});

test('a task that several agents try is one round, and lands as one commit', () => {
  const sim = followed();
  reopen(sim, onComment(sim, 'first'));
  for (const id of sim.busy) sim.deliver(id);
  expect(sim.report).toMatchObject({ status: 'done', pullRequest: { rounds: 1 } });
  expect(sim.task('comments').commit).toBe(sim.run.head);
});

test('the budget that following sets is explained', () => {
  const sim = followed();
  reopen(sim, onComment(sim, 'first'));
  expect(narrate(sim.run, sim.events('budget.set').at(-1))).toMatch(/while the pull request is followed/);
});

test('once its pull request is merged, the report no longer offers to apply the run', () => {
  const sim = followed();
  const printed = () => summarize(sim.report, (_style, text) => text);
  const pull = { url: 'https://example.com/1', number: 1, state: 'open', draft: false, base: 'main' };
  sim.record([
    { type: 'pr.pushed', commit: sim.run.head, remote: 'origin' },
    { type: 'pr.observed', pull },
  ]);
  expect(printed()).toContain(' apply run');
  sim.record([{ type: 'pr.observed', pull: { ...pull, state: 'merged' } }]);
  expect(printed()).not.toContain(' apply run');
});

test('it is a round too if all of them fail', () => {
  const sim = followed();
  reopen(sim, onComment(sim, 'first'));
  for (const id of sim.busy) {
    sim.must(id, 'complete_task', { summary: 'No way.', status: 'failed' });
    sim.end(id);
  }
  expect(onComment(sim, 'second')).toEqual([
    { type: 'pr.unfollowed', trouble: expect.stringContaining('1 round') },
    { type: 'budget.set', limit: null },
  ]);
});

test('a merge that code settles is no round, and gets no candidates', () => {
  const sim = followed();
  reopen(sim, syncWithForge(sim.run, { name: 'main', commit: 'moved' }, BOUNDS));
  expect(sim.task('sync')).toMatchObject({ status: 'done', candidates: undefined });
  expect(roundsUsed(sim.run)).toBe(0);
});

test('CI is not said to be running once nothing would notice its end', () => {
  const sim = followed();
  sim.record([{ type: 'pr.checked', ci: 'pending' }]);
  expect(sim.report.pullRequest.ci).toBe('pending');
  sim.record([{ type: 'pr.unfollowed' }]);
  expect(sim.report.pullRequest.ci).toBe('none');
});
