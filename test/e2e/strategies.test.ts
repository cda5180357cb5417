// A simulation of one try, best of three and a ladder: the real kernel, with agents of set success rates and prices.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dice } from '../helpers/dice.ts';
import { Sim } from '../helpers/sim.ts';

const TASKS = 200;
const ATTEMPTS = 3;
const PRICE = { cheap: 0.1, strong: 1 };
/** The chance in percent that a first attempt is green. An agent that was red once has half of that. */
const SUCCESS = { easy: { cheap: 70, strong: 90 }, hard: { cheap: 10, strong: 40 } };

const models = (...names) => ({ developer: names.map((model) => ({ provider: 'one', model })) });
const STRATEGIES = {
  'One try, cheap': [{}, { casts: models('cheap') }],
  'One try, strong': [{}, { casts: models('strong') }],
  'Best of three, strong': [{ bestOf: 3 }, { casts: models('strong') }],
  'Ladder, cheap to strong': [{ escalateAfter: 2 }, { ladders: models('cheap', 'strong') }],
};

/** Plays one task. Agents that work at the same time take one round together. */
function play([limits, roster], success, roll) {
  const sim = Sim.planned(
    ['t'],
    { limits: { attempts: ATTEMPTS, ...limits } },
    { troupe: { providers: ['one'], ...roster } },
  );
  const red = new Set();
  const usual = sim.usual.bind(sim);
  sim.usual = (effect) => {
    const outcome = usual(effect);
    const author = effect.kind === 'check' && sim.run.tasks.get(sim.run.queue.batch.taskIds[0]).agentId;
    if (red.has(author)) outcome.result.failure = { stage: 'check', command: 'test', ending: 'failed', excerpt: '' };
    return outcome;
  };
  const totals = { usd: 0, rounds: 0 };
  for (; sim.task('t').status === 'running'; totals.rounds++) {
    for (const agentId of sim.busy) {
      const { wishes, turns } = sim.agent(agentId);
      const { model } = wishes[0];
      if (roll.chance(success[model] / (turns > 1 ? 2 : 1))) red.delete(agentId);
      else red.add(agentId);
      totals.usd += PRICE[model];
      sim.deliver(agentId);
    }
  }
  return { ...totals, landed: Number(sim.task('t').status === 'done') };
}

function rowOf(difficulty, name) {
  const roll = dice(1);
  const results = Array.from({ length: TASKS }, () => play(STRATEGIES[name], SUCCESS[difficulty], roll));
  const [landed, usd, rounds] = ['landed', 'usd', 'rounds'].map((key) =>
    results.reduce((sum, each) => sum + each[key], 0),
  );
  return [difficulty, name, landed, `$${(usd / landed).toFixed(2)}`, (rounds / TASKS).toFixed(1)].join(' | ');
}

test('the docs give the results of the simulation', () => {
  const rows = Object.keys(SUCCESS).flatMap((difficulty) =>
    Object.keys(STRATEGIES).map((name) => rowOf(difficulty, name)),
  );
  const page = readFileSync(new URL('../../docs/several-models.md', import.meta.url), 'utf8').replace(/ +/g, ' ');
  expect(Array.from(page.matchAll(/^\| ((?:easy|hard) .*) \|$/gm), ([, row]) => row)).toEqual(rows);
});
