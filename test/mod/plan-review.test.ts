import { expect } from 'vitest';
import { planning, put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { terminal } from './terminal.ts';

function start(world, ...flags) {
  world.init();
  world.crew.play = planning([{ taskId: 'a', title: 'Paint it', description: 'Make it red.' }, 'b']);
  const command = [process.execPath, world.main, 'run', '--project', world.repo, '--task', 'Build it.', ...flags];
  return terminal(command, { columns: 100, rows: 50, cwd: world.dir, env: world.env });
}

test('a terminal shows the plan, and starts it by itself', async ({ world }) => {
  const screen = start(world);
  await screen.shows('1. a: Paint it', 'Make it red.', 'Press any key to review it first');
  await screen.shows('exited with 0');
  expect(world.events('plan.released')).toHaveLength(1);
});

test('with --yes it is not shown', async ({ world }) => {
  await start(world, '--yes').shows('exited with 0');
  expect(world.events('plan.held')).toEqual([]);
});

test('a key holds the plan, and the editor changes it', async ({ world, crew }) => {
  const editor = 'echo "Colour?"; read colour; sed -i "s/Make it red/Make it $colour/; /^- id: b/,\\$d" "$1"';
  world.env.EDITOR = `sh ${put(world.dir, 'editor.sh', editor)}`;
  const screen = start(world);
  await screen.shows('Press any key');
  screen.press('Space');
  await screen.shows('edit, add or drop tasks');
  screen.press('e');
  await screen.shows('Colour?');
  screen.press('teal', 'Enter');
  await screen.shows('Make it teal.', 'b skipped', 'edit, add or drop tasks');
  expect(crew.prompts({ role: 'developer' })).toEqual([]);
  screen.press('y');
  await screen.shows('exited with 0');
  expect(crew.prompts({ role: 'developer' }).map(({ text }) => text.includes('Make it teal.'))).toEqual([true]);
});
