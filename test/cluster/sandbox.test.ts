import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../helpers/cluster.ts';
import { planning } from '../helpers/crew.ts';

test("on a worker, a check can't read or write the worker's own files", async ({ world, crew, cluster }) => {
  world.init();
  const { dir } = await cluster.worker('a');
  cluster.configure({ cluster: { checks: 'workers' }, checks: [`! cat ${dir}/config.yaml && ! touch ${dir}/out`] });
  crew.play = planning(['t1']);
  expect((await world.run()).report.sandbox).toEqual({ mode: 'protect', active: true });
  expect(existsSync(join(dir, 'out'))).toBe(false);
});

test('a worker with no sandbox is warned of once and shows in the report', async ({ world, crew, cluster }) => {
  world.init();
  rmSync(join(world.env.PATH, 'bwrap'));
  const worker = await cluster.worker('bare');
  world.provide('bwrap');
  expect(worker.output.stderr).toContain('This worker has no sandbox, because bubblewrap is not installed.');
  crew.play = planning(['t1', 't2']);

  const { report, stderr } = await world.run();
  expect(report.sandbox).toEqual({ mode: 'protect', active: false, unconfinedOn: ['bare'] });
  expect(stderr.split('\n').filter((line) => line.includes('no sandbox'))).toEqual([
    expect.stringMatching(/on the worker bare.*bubblewrap is not installed/),
  ]);

  cluster.configure({ sandbox: { mode: 'protect' }, limits: { retryDelayMs: 10 } });
  const prompts = crew.prompts().length;
  const refused = await world.launch().ended;
  expect(refused.stderr).toMatch(/sandbox\.mode is protect, but the sandbox does not work/);
  expect([refused.code === 0, crew.prompts().length]).toEqual([false, prompts]);
});
