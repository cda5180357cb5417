import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice } from '../../../test/helpers/dice.ts';
import { anyCommand, RUNS, restart, step } from '../../../test/helpers/random-run.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { fold } from '../../kinds/kinds.ts';
import { overlaps } from '../base/paths.ts';
import { areRivals } from '../state/candidates.ts';
import { isFinished } from '../state/run.ts';
import { isInProgress, isSatisfied } from '../state/task.ts';

function guard(sim) {
  sim.watch = (event) => {
    const { run } = sim;
    const task = run.tasks.get(event.taskId);
    // Work that was done for a message is submitted as it is, whatever else is under way.
    if (event.type === 'task.started' && !event.savedCommit) {
      if (!task.forced) expect(task.dependsOn.filter((id) => !isSatisfied(run.tasks.get(id)))).toEqual([]);
      const others = [...run.tasks.values()].filter(isInProgress);
      expect(others.length).toBeLessThan(run.settings.limits.parallelTasks);
      const files = others.flatMap((other) => (areRivals(other, task) ? [] : other.files));
      expect(files.filter((theirs) => task.files.some((mine) => overlaps(mine, theirs)))).toEqual([]);
    }
    if (event.type === 'task.landed') {
      expect([task.phase, task.paused, task.candidate]).toEqual(['queued', false, undefined]);
    }
    if (event.type === 'turn.started') expect(sim.agent(event.agentId).turn).toBeUndefined();
  };
}

test('whatever happens, tasks wait for their dependencies, the run can end, and the journal gives its state', () => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const roll = dice(seed);
    const sim = new Sim({
      review: { reviewers: roll.pick([[], ['code-reviewer'], ['code-reviewer', 'critical-reviewer']]) },
      workspace: { mode: roll.pick(['worktree', 'worktree', 'shared']), setup: '' },
      hooks: roll.pick([{}, { after_land: ['x'], after_run: ['x'] }]),
      limits: { parallelTasks: 1 + roll.below(4), attempts: 1 + roll.below(3), restarts: roll.below(3) },
    });
    sim.room = roll.pick([1, 2, 50]);
    guard(sim);
    const trouble = roll.pick([0, 5, 25]);
    for (let steps = 0; steps < 250 && !isFinished(sim.run); steps++) {
      if (roll.chance(15)) anyCommand(sim, roll);
      if (roll.chance(1)) restart(sim);
      expect(step(sim, roll, trouble), 'a dead end').toBe(true);
    }
    for (let steps = 0; steps < 5000 && !isFinished(sim.run); steps++) {
      expect(step(sim, roll, 0), 'a dead end').toBe(true);
    }
    expect(sim.run.mode).toMatch(/done|failed/);
    expect(fold(sim.journal.map((text) => JSON.parse(text)))).toEqual(sim.run);
  });
  fc.assert(property, { seed: 1, numRuns: RUNS, endOnFailure: true });
});

test('a clean run of any graph costs two lead turns, and one turn for each try at a task', () => {
  const property = fc.property(fc.noBias(fc.nat()), (seed) => {
    const roll = dice(seed);
    const sim = new Sim();
    guard(sim);
    while (!isFinished(sim.run)) expect(step(sim, roll, 0)).toBe(true);
    expect(sim.run.mode).toBe('done');
    expect(sim.told('lead')).toHaveLength(2);
    expect(sim.prompts).toHaveLength(2 + [...sim.run.tasks.values()].filter(({ candidates }) => !candidates).length);
  });
  fc.assert(property, { seed: 2, numRuns: 100, endOnFailure: true });
});
