import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const IDS = ['a', 'b', 'c', 'd'];

/**
 * Has four tasks reach the queue as one batch, in order. Each run of the checks notes its tree, as the tasks that it holds,
 * and then runs `script`. The whole batch goes on only once three more runs have begun beside it.
 */
function fourTogether(world, bad, script = '') {
  const [log, go] = [join(world.dir, 'trees'), join(world.dir, 'go')];
  const check = `
    tree=; for id in a b c d; do if test -f $id.txt; then tree=$tree$id; fi; done
    echo "$tree" >> ${log}
    until test -f ${go}; do sleep 0.05; done
    while test "$tree" = abcd && test "$(grep -c . ${log})" -lt 4; do sleep 0.05; done
    ${script}
    ! grep -qs bad ?.txt`;
  writeFileSync(log, '');
  world.init();
  world.configure({ checks: [check], limits: { parallelChecks: 4, attempts: 1 } });
  const committed = (count) => until(() => world.events('task.committed').length >= count);
  world.crew.play = planning(IDS, async (turn) => {
    await committed(IDS.indexOf(turn.taskId));
    await turn.deliver(turn.taskId === bad ? 'bad\n' : 'ok\n');
    if (turn.taskId === 'd') void committed(4).then(() => writeFileSync(go, ''));
  });
  return () => readFileSync(log, 'utf8').split('\n').filter(Boolean);
}

const landed = (world) => world.events('task.landed').map(({ taskId }) => taskId);

test('the halves are checked beside the batch, and a failure is still confirmed after the head', async ({ world }) => {
  const trees = fourTogether(world, 'c');
  const { report, task } = await world.run(1);
  const rounds = [trees().slice(0, 4).sort(), trees().slice(4, 6).sort(), trees().slice(6)];
  expect(rounds).toEqual([['a', 'ab', 'abc', 'abcd'], ['ab', 'abd'], ['abc']]);
  expect(landed(world)).toEqual(['a', 'b', 'd']);
  // The search builds nothing again: what lands first is the start of the red candidate.
  const [whole, ...parts] = world.events('batch.built').map(({ merged }) => merged);
  expect(parts.slice(0, 3)).toEqual([whole.slice(0, 2), [whole[2]], [whole[2]]]);
  expect(task('c').status).toBe('failed');
  expect(report.checks).toMatchObject({ status: 'green', flaky: [] });

  const worktrees = join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees', report.runId);
  expect(readdirSync(worktrees)).toContain('checks.4');
  await world.cli(0, 'clean');
  expect(readdirSync(worktrees)).toEqual([]);
});

test('a flake in a spare worktree is run again, also after a crash, and blames nobody', async ({ world }) => {
  const [flaked, resumed] = [join(world.dir, 'flaked'), join(world.dir, 'resumed')];
  const trees = fourTogether(
    world,
    'd',
    `while test "$tree" = abcd && ! test -f ${resumed}; do sleep 0.05; done
    if test "$tree" = abc && ! test -f ${flaked}; then touch ${flaked}; exit 1; fi`,
  );
  const first = world.launch();
  await until(() => trees().length === 4);
  const { runDir } = await world.status();
  // The base commit and the three spare runs.
  await until(() => readdirSync(join(runDir, 'trail', 'checks')).filter((name) => name.endsWith('.json')).length === 4);
  first.kill('SIGKILL');
  await first.ended;
  writeFileSync(resumed, '');

  const { report } = await world.cli(1, 'resume', '--json');
  expect(landed(world)).toEqual(['a', 'b', 'c']);
  expect(world.events('check.flaked')).toMatchObject([{ taskIds: ['c'] }]);
  expect(report.checks.status).toBe('green');
});

test('a green batch ends the spare runs and lands without them', async ({ world }) => {
  const trees = fourTogether(world, undefined, 'case "$tree" in a|ab|abc) sleep 1000;; esac');
  await world.run();
  expect(trees().sort()).toEqual(['a', 'ab', 'abc', 'abcd']);
  expect(landed(world)).toEqual(IDS);
});
