import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';

const DOWN = { reason: 'unavailable', detail: '503' };
const on = (...providers) => providers.map((provider) => ({ provider, model: `${provider}-model` }));
const planned = (casts, settings = {}, tasks = ['t']) =>
  Sim.planned(tasks, settings, { troupe: { providers: ['one', 'two', 'three'], casts } });

test('at a limit, the task goes on with the next listed provider, in its worktree and at no attempt', () => {
  const sim = planned({ developer: on('one', 'two') });
  const prepared = sim.events('agent.prepared').length;
  sim.must('user', 'agent_message', { to: 'developer-1', content: 'Use tabs.' });
  sim.end('developer-1', { ...DOWN, detail: 'Limit reached', resetsAt: sim.now + 3_600_000 });
  expect(sim.told('developer-1')[1]).toMatch(/You are developer-1.*take over.*# Task t\n.*Use tabs/s);
  expect(sim.events('agent.prepared')).toHaveLength(prepared);
  expect(sim.report.agents[1]).toMatchObject({
    provider: 'two',
    model: 'two-model',
    movedBecause: 'one is at its limit: Limit reached',
  });
  expect(sim.deliver('developer-1').task('t')).toMatchObject({ status: 'done', attempts: 1 });
});

test('one refusal is waited out, and the second moves the agent', () => {
  const sim = planned({ developer: on('one', 'two') }).end('developer-1', DOWN);
  expect(sim.wait(5000).agent('developer-1').provider).toBe('one');
  expect(sim.end('developer-1', DOWN).agent('developer-1').provider).toBe('two');
});

test.for([[{}], [{ developer: on('one') }], [{ developer: on('one'), lead: on('one', 'two') }]])(
  'a provider that is not listed for the role is never used: %j',
  ([casts]) => {
    const sim = planned(casts);
    sim.end('developer-1', { ...DOWN, resetsAt: sim.now + 3_600_000 });
    expect([sim.events('agent.moved'), sim.busy]).toEqual([[], []]);
  },
);

test('with all its providers at their limits, an agent waits where it is', () => {
  const sim = planned({ developer: on('one', 'two') });
  const limit = { ...DOWN, resetsAt: sim.now + 3_600_000 };
  sim.end('developer-1', limit).end('developer-1', limit).wait(5000).end('developer-1', limit);
  expect(sim.events('agent.moved').map(({ provider }) => provider)).toEqual(['two']);
});

test("a reviewer is taken from another provider than the author's, even for a model of the same family", () => {
  const opus = (provider) => ({ provider, model: 'opus' });
  const casts = { developer: [opus('one')], 'code-reviewer': [{ provider: 'one', model: 'gpt' }, opus('two')] };
  const sim = planned(casts, { review: { reviewers: ['code-reviewer'] } }).deliver('developer-1');
  expect(sim.agent('code-reviewer-1').provider).toBe('two');
});
