import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('agents work in a path with no space, though the state folder has one, and clean finds it', async ({
  world,
  crew,
}) => {
  world.env.FLIGHTDECK_STATE_DIR += ' Support';
  world.init();
  world.configure({ checks: ['! pwd | grep " "'] });
  crew.play = planning(['a']);
  const { report } = await world.run();
  const [{ cwd }] = crew.prompts({ taskId: 'a' });
  expect(cwd).toContain(join(world.env.HOME, '.flightdeck-crew'));
  expect(world.show(report.branch, 'a.txt')).toBe('ok');

  const data = dirname(cwd).replace('/worktrees/', '/worktree-data/');
  expect(existsSync(data)).toBe(true);
  await world.cli(0, 'clean', '--older-than', 'all');
  expect([existsSync(cwd), existsSync(data)]).toEqual([false, false]);
});
