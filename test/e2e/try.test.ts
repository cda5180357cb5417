import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { alive, test } from '../helpers/world.ts';

test('a command runs in a prepared checkout, passes on its exit code, and changes no branch', async ({
  world,
  crew,
}) => {
  world.configure({ workspace: { setup: 'echo set > ready', copy: ['.env'] } });
  world.init({ '.gitignore': 'ready\n.env\n' });
  world.write('.env', 'NAME=x\n');
  crew.play = planning(['a', 'b'], (turn) => {
    turn.write(`${turn.taskId}.txt`, `${turn.taskId}\n`);
    return turn.complete({ status: turn.taskId === 'a' ? 'done' : 'failed' });
  });
  const { report } = await world.run(1);
  const branches = world.git('for-each-ref');

  const script = `cat a.txt ready .env; touch new; git add new; git commit -qm New; touch ${world.repo}/escaped; exit 7`;
  expect((await world.cli(7, 'try', '--', script)).stdout).toBe('a\nset\nNAME=x\n');
  expect(existsSync(join(world.repo, 'escaped'))).toBe(!report.sandbox.active);
  expect((await world.cli(0, 'try', report.runId, '--task', 'b', '--', 'ls', '-1')).stdout).toBe(
    'README.md\nb.txt\nready\n',
  );
  await world.cli(127, 'try', '--', 'no-such-program', 'x');
  await world.cli(2, 'try', 'npm', 'test');

  const trying = world.start('try', '--', 'echo $$; exec sleep 600');
  const pid = Number(await until(() => trying.output.stdout));
  const cleaned = await world.start('clean', '--json').ended;
  expect(cleaned.report.runs[0].kept).toEqual([expect.stringContaining('is using it')]);
  trying.kill('SIGTERM');
  expect([(await trying.ended).code, alive(pid)]).toEqual([143, false]);
  await world.cli(0, 'clean');
  expect(world.git('for-each-ref')).toBe(branches);
});

test('two requests start one dev server, which does not outlive a killed Flightdeck', async ({ world, crew }) => {
  const script =
    "require('http').createServer((_, out) => out.end(String(process.pid))).listen(process.env.PORT, '127.0.0.1');";
  world.init({ 'server.cjs': script, Procfile: 'web: echo Starting; node server.cjs\r\n' });
  crew.play = planning(['a']);
  const path = `/runs/${(await world.run(0)).report.runId}/dev`;
  const server = await world.serve();
  async function start() {
    await Promise.all([world.api(path, {}), world.api(path, {})]);
    const url = await until(async () => (await world.api(path)).body.server.url);
    return Number(await (await fetch(url)).text());
  }
  const first = await start();
  const { body } = await world.api(path, undefined, { method: 'DELETE' });
  expect([body.server.status, body.server.log, alive(first)]).toEqual(['stopped', 'Starting\n', false]);

  const second = await start();
  server.kill('SIGKILL');
  await until(() => !alive(second));
});
