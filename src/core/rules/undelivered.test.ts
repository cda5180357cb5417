import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice } from '../../../test/helpers/dice.ts';
import { prd } from '../../../test/helpers/prd-sim.ts';
import { anyCommand, RUNS, restart, step } from '../../../test/helpers/random-run.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { describeDelivery } from '../../views/delivery.ts';
import { noticeOf } from '../../views/notices.ts';
import { isFinished } from '../state/run.ts';

/** The user says something, with a word that occurs nowhere else. Returns how it was said, unless it was refused. */
function speak(sim, { pick }, word) {
  const taskId = pick([...sim.run.tasks.keys(), 'none']);
  const to = pick([...sim.run.agents.keys()]);
  const id = pick([...sim.run.approvals.keys(), 'none']);
  const [name, args, order] = pick([
    ['agent_message', { to, content: word }, `messages to ${to}`],
    ['interrupt', { to, content: word }, `interruptions of ${to}`],
    ['broadcast', { content: word }],
    ['request_changes', { taskId, comments: [{ path: 'a', line: 1, text: word }] }, `comments on ${taskId}`],
    [pick(['pause_task', 'resume_task', 'retry_task', 'force_ready']), { taskId, instructions: word }],
    [pick(['approve', 'reject']), { id, reason: word }],
  ]);
  const { ok, events } = sim.call('user', name, args);
  const makesTask = events.some(({ type }) => type === 'task.declared');
  // A reason for giving work up, or for accepting changed tests, is kept as that and is meant for no agent.
  const isOnlyRecorded = events.some(
    ({ type, reason }) =>
      [word, `The user gave up the run: ${word}`].includes(reason) &&
      /^(task\.closed|run\.(stopped|finished|closing)|tests\.accepted)$/.test(type),
  );
  if (!ok || isOnlyRecorded) return undefined;
  return { word, order: makesTask ? undefined : order, taskId: makesTask && events.at(-1).task.id };
}

function playWithWords(seed, begin) {
  const roll = dice(seed);
  const sim = begin({
    review: { reviewers: roll.pick([[], ['code-reviewer']]) },
    workspace: { mode: roll.pick(['worktree', 'worktree', 'shared']), setup: '' },
    limits: { parallelTasks: 1 + roll.below(4), attempts: 1 + roll.below(3), restarts: roll.below(3) },
  });
  sim.sessions = { forgetsUnfinishedTurns: roll.chance(30) };
  const said = [];
  const trouble = roll.pick([0, 5, 25]);
  for (let steps = 0; steps < 200; steps++) {
    if (roll.chance(20)) said.push(speak(sim, roll, `word${steps}.`));
    if (roll.chance(5)) anyCommand(sim, roll);
    if (roll.chance(2)) sim.call('user', roll.pick(['pause_run', 'stop_run']));
    if (roll.chance(2) && !isFinished(sim.run)) restart(sim);
    expect(step(sim, roll, trouble), 'a dead end').toBe(true);
  }
  for (let steps = 0; steps < 5000 && !isFinished(sim.run); steps++)
    expect(step(sim, roll, 0), 'a dead end').toBe(true);
  expect(sim.run.mode).toMatch(/done|failed/);
  return { sim, said: said.filter(Boolean) };
}

const STORIES = [{ id: 'a' }, { id: 'b', dependsOn: ['a'] }, { id: 'c' }];

test.for([
  ['crew', (settings) => new Sim(settings)],
  ['PRD', (settings) => prd(STORIES, settings)],
])('in a %s run, what the user says reaches an agent in order, or the user is told that it did not', ([, begin]) => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const { sim, said } = playWithWords(seed, begin);
    const warnings = sim.events('run.warned').map(({ text }) => text);
    const lastPlace = new Map();
    for (const { word, order, taskId } of said) {
      const index = sim.prompts.findIndex(({ text }) => text.includes(word));
      if (index < 0) {
        // A follow-up task that never started shows that on the board.
        const isTold = warnings.some((text) => text.includes(word)) || (taskId && sim.task(taskId).status !== 'done');
        expect(isTold, `${word} is lost after ${sim.journal.filter((entry) => entry.includes(word))}`).toBe(true);
      } else if (order) {
        const { agentId, text } = sim.prompts[index];
        const place = index * 1e6 + text.indexOf(word);
        expect(place, `${word} overtook other ${order}`).toBeGreaterThan(lastPlace.get(order + agentId) ?? -1);
        lastPlace.set(order + agentId, place);
      }
    }
  });
  fc.assert(property, { seed: 3, numRuns: RUNS, endOnFailure: true });
});

test('a reason for a rejection is not displaced by a comment that comes before the author is prompted', () => {
  const sim = Sim.planned(['a'], { workspace: { setup: '', protect: ['a.txt'] } }).deliver('developer-1');
  sim.call('user', 'reject', { id: sim.report.waitingFor[0].id, reason: 'Not there.' });
  sim.settle();
  sim.must('user', 'request_changes', { taskId: 'a', comments: [{ path: 'a.txt', line: 1, text: 'Shorter.' }] });
  expect(sim.told('developer-1').at(-1)).toMatch(/Not there\..*Shorter\./s);
});

test('two interruptions arrive in order, before a message that was waiting', () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'agent_message', { to: 'developer-1', content: 'Waiting.' });
  for (const content of ['First.', 'Second.']) sim.call('user', 'interrupt', { to: 'developer-1', content });
  expect(sim.flow().told('developer-1').at(-1)).toMatch(/First\..*Second\..*Waiting\./s);
});

test('a provider that forgets a cancelled turn gets the first interruption again', () => {
  const sim = new Sim();
  sim.sessions = { forgetsUnfinishedTurns: true };
  sim.flow();
  for (const content of ['First.', 'Second.']) sim.must('user', 'interrupt', { to: 'lead', content });
  expect(sim.told('lead').at(-1)).toMatch(/in case it did not reach you.*First\..*Second\./s);
});

test('a message to an agent that is ended goes to the lead, and shows that', () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'agent_message', { to: 'developer-1', content: 'Make it blue.' });
  const post = [...sim.run.posts.values()].at(-1);
  expect(describeDelivery(sim.run, post)).toBe('queued');
  sim.must('user', 'terminate_agent', { agentId: 'developer-1' });
  expect(describeDelivery(sim.run, post)).toBe('not delivered to developer-1; delivered to lead');
  expect(sim.told('lead').at(-1)).toMatch(/since developer-1 ended before it read it.*Make it blue\./s);
});

test("the user's reason for ending an agent reaches the one that takes its task over, or else the lead", () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'terminate_agent', { agentId: 'developer-1', reason: 'Leave the API alone.' });
  expect(sim.told('developer-2').at(-1)).toContain('I ended developer-1. Leave the API alone.');

  const other = Sim.planned(['a', 'b']).deliver('developer-1');
  other.must('user', 'terminate_agent', { agentId: 'developer-1', reason: 'It costs too much.' });
  expect(other.told('lead').at(-1)).toContain('It costs too much.');
});

test('instructions for a task that is cancelled before they are read are reported', () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'pause_task', { taskId: 'a', instructions: 'Use tabs.' });
  sim.must('user', 'cancel_task', { taskId: 'a' });
  expect(sim.events('run.warned')).toMatchObject([
    { text: 'a ended before its author read your instructions: Use tabs.' },
  ]);
  expect(noticeOf(sim.run, sim.events('run.warned')[0])?.level).toBe('minimal');
});

test('a message to everyone wakes the lead of a finished run', () => {
  const sim = Sim.planned(['a']).deliver('developer-1').end('lead');
  expect(sim.call('user', 'broadcast', { content: 'One more thing.' }).reopened).toBe(true);
  restart(sim);
  expect(sim.flow().busy).toEqual(['lead']);
  expect(sim.told('lead').at(-1)).toContain('One more thing.');
});
