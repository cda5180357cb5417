import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { planning } from '../test/helpers/crew.ts';
import { median } from './lab.ts';

/** Runs a chain of tasks, and then as many hand-offs by a script in this folder. Gives the median milliseconds of each. */
export async function handOff(world, count, scriptName) {
  const marks = [];
  const tasks = Array.from({ length: count }, (_, i) => ({ taskId: `t${i}`, dependsOn: i ? [`t${i - 1}`] : [] }));
  world.crew.play = planning(tasks, (turn) => {
    const prompted = performance.now();
    turn.write(`${turn.taskId}.txt`, 'ok\n');
    marks.push({ prompted, submitted: performance.now() });
    return turn.complete();
  });
  await world.run();
  const value = median(marks.slice(1).map(({ prompted }, i) => prompted - marks[i].submitted));

  world.provide('bash');
  const script = fileURLToPath(new URL(scriptName, import.meta.url));
  const printed = execFileSync('bash', [script, String(count)], { cwd: world.repo, env: world.env, encoding: 'utf8' });
  return { value, baseline: median(printed.trim().split('\n').map(Number)) / 1000 };
}
