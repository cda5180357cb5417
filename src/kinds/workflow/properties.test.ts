import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice } from '../../../test/helpers/dice.ts';
import { node, planOf, stage } from '../../../test/helpers/plans.ts';
import { RUNS } from '../../../test/helpers/random-run.ts';
import { WorkflowSim } from '../../../test/helpers/workflow-sim.ts';
import { isFinished } from '../../core/state/run.ts';

const REPLIES = {
  agent: ['Text', 'Text', 'Text', ''],
  judge: ['VERDICT: ACCEPT', 'VERDICT: RETURN - shorter'],
  checkpoint: ['DECISION: continue', 'DECISION: continue', 'DECISION: end'],
};

function anyNode(roll, id, earlierStageId) {
  const consumes = earlierStageId && roll.chance(60) ? [earlierStageId] : [];
  if (roll.chance(25))
    return node(id, { kind: 'checkpoint', checkpoint: { mode: roll.pick(['human', 'llm', 'deterministic']) } });
  if (consumes.length > 0 && roll.chance(20))
    return node(id, { kind: 'compute', compute: { id: 'artifact.concat' }, consumes });
  return node(id, { consumes }, roll.chance(40) ? { judge: { rubric: 'It is good.' } } : {});
}

function anyPlan(roll) {
  const stages = ['s', 't', 'u'].map((id, i, ids) => {
    const nodes = Array.from({ length: 1 + roll.below(3) }, (_, n) => anyNode(roll, `${id}${n}`, ids[i - 1]));
    return stage(id, nodes, roll.chance(40) ? { gate: 'human' } : {});
  });
  return planOf(...stages);
}

/** Gives a random command that holds the word. Returns whether it was taken, and is meant for an agent. */
function speak(sim, roll, word) {
  const taskId = roll.pick([...sim.run.tasks.keys()]);
  const { id, kind } = roll.pick([...sim.report.waitingFor, { id: 'none' }]);
  const [name, args, isForAgent = true] = roll.pick([
    [roll.pick(['agent_message', 'interrupt']), { to: taskId, content: word }],
    [roll.pick(['pause_task', 'skip_task', 'cancel_task']), { taskId }, false],
    [roll.pick(['resume_task', 'retry_task', 'reopen_task']), { taskId, instructions: word }],
    [roll.pick(['resume_task', 'retry_task', 'reopen_task']), { taskId }, false],
    ['retry_run', { instructions: word }],
    [roll.pick(['approve', 'redo']), { id, reason: word }],
    // The reason for rejecting a gate goes to the nodes only if the run is retried.
    ['reject', { id, reason: word }, kind === 'review'],
  ]);
  const { ok, reopened } = sim.call('user', name, args);
  if (reopened) sim.record([{ type: 'run.resumed' }]);
  sim.flow();
  return ok && isForAgent;
}

function endOneTurn(sim, roll) {
  const { id, role, turn } = sim.agent(roll.pick(sim.busy));
  const { kind } = sim.run.workflow.nodes.get(turn.taskId).spec;
  sim.reply(id, roll.pick(REPLIES[role === 'judge' ? role : kind]));
}

/** Does only what the run asks for, until it has ended. */
function playOut(sim, roll) {
  for (let steps = 0; steps < 500 && !isFinished(sim.run); steps++) {
    if (sim.busy.length > 0) endOneTurn(sim, roll);
    else if (sim.report.waitingFor.length > 0) sim.answer('approve');
    else sim.wait(3_600_000);
  }
}

test("however a workflow is steered, it comes to an end, and the user's words are read or reported", () => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const roll = dice(seed);
    const sim = new WorkflowSim(anyPlan(roll), { limits: { parallelTasks: 1 + roll.below(3), attempts: 2 } });
    const said = [];
    for (let steps = 0; steps < 40; steps++) {
      const word = `word${steps}.`;
      if (sim.busy.length > 0 && roll.chance(40)) endOneTurn(sim, roll);
      else if (speak(sim, roll, word)) said.push(word);
    }
    playOut(sim, roll);
    expect(isFinished(sim.run), `a dead end at ${JSON.stringify(sim.statuses)}`).toBe(true);
    const told = [...sim.prompts, ...sim.events('run.warned')].map(({ text }) => text).join();
    const lost = said.filter((word) => !told.includes(word));
    expect(sim.journal.filter((entry) => lost.some((word) => entry.includes(word)))).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: RUNS, endOnFailure: true });
});
