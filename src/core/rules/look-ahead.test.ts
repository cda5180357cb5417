import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { prospectsOf } from './look-ahead.ts';

const FAILURE = { stage: 'check', command: 'test', ending: 'exited with 1', excerpt: '' };
const IDS = Array.from({ length: 16 }, (_, i) => `t${i}`);

/** A run whose 16 tasks wait in the queue, held there by a check of the head. */
function allQueued(settings) {
  const sim = Sim.planned(IDS, settings);
  const usual = sim.usual;
  sim.record([{ type: 'head.doubted' }]);
  sim.usual = (effect) => (effect.kind === 'checkHead' ? undefined : usual.call(sim, effect));
  for (const agentId of sim.busy) sim.deliver(agentId);
  sim.usual = usual;
  return sim;
}

/** Plays the engine and its cache. Gives the trees of each round of checks, each as the tasks that it holds. */
function search(bad, parallelChecks, reviewers = []) {
  const sim = allQueued({ review: { reviewers }, limits: { parallelTasks: 16, parallelChecks, attempts: 1 } });
  const rounds = [];
  const [passed, early] = [new Set(), new Set()];
  const treeWith = (taskIds) => String([...sim.events('task.landed').map(({ taskId }) => taskId), ...taskIds]);

  function runRound(tree, outcome) {
    const prospects = prospectsOf(sim.run).map(({ taskIds, after }) => ({ ahead: treeWith(taskIds), after }));
    const started = prospects.filter(({ ahead }) => !early.has(ahead));
    for (const { ahead, after } of started) if (after === outcome) early.add(ahead);
    if (outcome === 'green') passed.add(tree);
    rounds.push([tree, ...started.map(({ ahead }) => ahead)]);
  }

  function check() {
    const { batch, suspects } = sim.run.queue;
    const tree = treeWith(batch?.taskIds ?? []);
    const isRed = tree.split(',').some((id) => bad.includes(id));
    const isEarly = early.delete(tree) && !(isRed && suspects?.taskIds.length === 1);
    const reused = batch !== undefined && (isEarly || passed.has(tree));
    if (!reused) runRound(tree, isRed ? 'red' : 'green');
    return { reused, failure: isRed ? FAILURE : undefined };
  }

  const resolve = sim.resolve.bind(sim);
  sim.resolve = (effect, outcome) => {
    const isCheck = effect.kind === 'check' || effect.kind === 'recheckHead';
    resolve(effect, isCheck ? { result: { ...outcome.result, ...check() } } : outcome);
  };
  sim.flow();
  return { sim, rounds };
}

const verdicts = (sim) => sim.report.tasks.map(({ id, status }) => [id, status]);

test.for(IDS)('with four runs at once, %s is found and the others land within four rounds', (bad) => {
  const { sim, rounds } = search([bad], 4);
  expect(rounds.length).toBeLessThanOrEqual(4);
  expect(Math.max(...rounds.map((trees) => trees.length))).toBe(4);
  expect(verdicts(sim)).toEqual(IDS.map((id) => [id, id === bad ? 'failed' : 'done']));
});

test('by default one tree is checked at a time', () => {
  expect(search(['t10'], undefined).rounds.map((trees) => trees.length)).toEqual(Array(8).fill(1));
  expect(search(['t11'], undefined).rounds).toHaveLength(7);
});

test('the head and then the suspect are checked again in rounds of their own, even with worktrees to spare', () => {
  const [head, suspect] = [String(IDS.slice(0, 10)), String(IDS.slice(0, 11))];
  const rest = String(IDS.filter((id) => id !== 't10'));
  const { rounds } = search(['t10'], 16);
  expect(rounds[0]).toContain(suspect);
  expect(rounds.slice(1)).toEqual([[head, rest], [suspect]]);
});

test.for([2, 3, 8])('%i runs at once give the same verdicts on several bad tasks, in fewer rounds', (count) => {
  const bad = ['t1', 't2', 't13'];
  const [alone, together] = [search(bad, 1), search(bad, count)];
  expect(verdicts(together.sim)).toEqual(verdicts(alone.sim));
  expect(together.rounds.length).toBeLessThan(alone.rounds.length);
});

test('work that goes on to its review is not taken to have landed', () => {
  const [first] = search(['t10'], 4, ['code-reviewer']).rounds;
  expect(first).toEqual([IDS, IDS.slice(0, 8), IDS.slice(0, 4), IDS.slice(8, 12)].map(String));
});
