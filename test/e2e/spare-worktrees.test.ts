import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

/** Configures a set-up that notes the name of its worktree and then runs `more`. Returns a reader of those names. */
function noteSetups(world, more = 'true') {
  const file = join(world.dir, 'setups');
  const setup = `basename "$PWD" >> ${file} && echo made > product && ${more}`;
  world.configure({ workspace: { setup }, limits: { parallelTasks: 2 } });
  return () => (existsSync(file) ? readFileSync(file, 'utf8').match(/^developer.*/gm) : undefined) ?? [];
}

/** The lead declares one task, but not before the condition holds. */
function planOnce(crew, condition) {
  const play = planning(['a']);
  crew.play = async (turn) => {
    if (turn.role === 'lead') await until(condition);
    return play(turn);
  };
}

test('worktrees are set up while the lead plans, and those that nobody needed are removed', async ({ world, crew }) => {
  world.init();
  const setups = noteSetups(world);
  planOnce(crew, () => setups().length === 2);
  const { report } = await world.run();
  expect(setups()).toEqual(['developer-1', 'developer-2']);
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt']);
  expect(world.git('branch', '--list', '*left-by*')).toBe('');
  const worktrees = readdirSync(join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees', report.runId));
  expect(worktrees.filter((name) => name.startsWith('developer'))).toEqual(['developer-1']);
});

test('a stop ends a set-up that was started early, and the resumed run sets up again', async ({ world, crew }) => {
  world.init();
  const resumed = join(world.dir, 'resumed');
  const setups = noteSetups(world, `case "$PWD" in *developer-1) test -f ${resumed} || sleep 600;; esac`);
  planOnce(crew, () => existsSync(resumed));
  const owner = world.launch();
  await until(() => setups().length === 1);
  owner.kill('SIGTERM');
  await owner.ended;

  world.write(resumed, '');
  const { report } = await world.cli(0, 'resume', '--json');
  expect(setups().filter((name) => name === 'developer-1')).toHaveLength(2);
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt']);
});
