import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { beginSync } from './sync.ts';

const ladder = ['small', 'middle', 'big'].map((model) => ({ provider: 'one', model }));
const ROSTER = { troupe: { providers: ['one'], ladders: { developer: ladder } } };

/** A run whose checks fail with whatever the test puts in `sim.output`. */
function climbing(settings = {}, tasks = ['t']) {
  const sim = Sim.planned(tasks, settings, ROSTER);
  const usual = sim.usual.bind(sim);
  sim.usual = (effect) => {
    const outcome = usual(effect);
    const failure = { stage: 'check', command: 'test', ending: 'exited with 1', excerpt: sim.output };
    if (effect.kind === 'check' && sim.output !== undefined) outcome.result.failure = failure;
    return outcome;
  };
  return sim;
}

/** Submits one attempt for each output, and gives the model that each ran on. */
const attempt = (sim, ...outputs) =>
  outputs.map((output) => {
    const [agentId] = sim.busy;
    sim.output = output;
    sim.deliver(agentId, `Tried to mend ${output}.`);
    return sim.agent(agentId).wishes[0].model;
  });

test('after three red attempts a new agent on the next model takes over, and is told what was tried', () => {
  const sim = climbing();
  expect(attempt(sim, 'a', 'b', 'c', undefined)).toEqual(['small', 'small', 'small', 'middle']);
  expect(sim.told('developer-2')[0]).toMatch(
    /take this task over.*Attempt 1: Tried to mend a.*Attempt 3.*its output">\nc/s,
  );
  expect(sim.task('t')).toMatchObject({
    status: 'done',
    escalations: [{ attempt: 4, model: 'one:middle', why: 'it had 3 red attempts' }],
  });
});

test('the same failure twice moves it up sooner, although the timings differ', () => {
  const sim = climbing();
  expect(attempt(sim, 'x failed in 12 ms', 'x failed in 0.3s', undefined)).toEqual(['small', 'small', 'middle']);
  expect(sim.task('t').escalations[0].why).toContain('same way twice');
});

test('checks that print nothing are not taken for the same failure', () => {
  expect(attempt(climbing(), '', '', undefined)).toEqual(['small', 'small', 'small']);
});

test('each model has its own attempts, and the task fails after those of the last', () => {
  const sim = climbing({ limits: { attempts: 2 } });
  expect(attempt(sim, ...'abcdef')).toEqual(['small', 'small', 'middle', 'middle', 'big', 'big']);
  expect(sim.task('t').status).toBe('failed');
});

test('the next task starts on the first model again, and one that names its model keeps it', () => {
  const later = ['u', 'v'].map((taskId, at) => ({ taskId, dependsOn: [['t', 'u'][at]] }));
  const sim = climbing({ limits: { escalateAfter: 1 } }, ['t', ...later]);
  sim.must('user', 'edit_task', { taskId: 'v', model: 'mine' });
  expect(attempt(sim, 'a', undefined, undefined, 'b', undefined)).toEqual(['small', 'middle', 'small', 'mine', 'mine']);
});

test('a red merge of the base goes to the first model, which has all its attempts', () => {
  const sim = climbing({ limits: { attempts: 1, escalateAfter: 1 } })
    .deliver('developer-1')
    .end('lead');
  sim.output = 'a';
  sim.record([...beginSync(sim.run, { name: 'main', commit: 'moved' }), { type: 'run.resumed' }]);
  expect(attempt(sim.flow(), 'b', undefined)).toEqual(['small', 'middle']);
});

test("the user's instructions reach the model that takes over", () => {
  const sim = climbing({ limits: { escalateAfter: 1 } });
  sim.must('user', 'pause_task', { taskId: 't' });
  sim.must('user', 'resume_task', { taskId: 't', instructions: 'Use tabs.' });
  attempt(sim, 'a');
  expect(sim.told('developer-2')[0]).toContain('Use tabs.');
});
