// What the benchmarks share. They read /proc, so they need Linux.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { until } from '../test/helpers/crew.ts';

const TICK_MS = 1000 / Number(execFileSync('getconf', ['CLK_TCK']));

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
export const median = (values) => percentile(values, 0.5);

/** The processor time of a process, and of the children that it has waited for. */
export function cpuOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /s, '').split(' ').map(Number);
  return { own: (fields[11] + fields[12]) * TICK_MS, children: (fields[13] + fields[14]) * TICK_MS };
}

/** In megabytes: `VmRSS` now, or `VmHWM` at its peak. */
export const memoryOf = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs each in turn, again and again, so that a change in load hits all alike. Gives the median of what each gave. */
export async function alternate(times, ...measures) {
  const results = measures.map(() => []);
  for (let i = 0; i < times; i++) for (const [n, measure] of measures.entries()) results[n].push(await measure());
  return results.map(median);
}

/** Starts another program in the world, and gives it with the first thing that it prints. */
export async function launch(world, command, ...args) {
  const child = spawn(command, args, { cwd: world.dir, env: world.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  return Object.assign(child, { closed, said: String(await once(child.stdout, 'data')).trim() });
}

/** Starts a run on the world's server. */
export const begin = async (world) => (await world.api('/runs', { project: world.repo, task: 'Build it.' })).body.runId;

export const working = (crew, count) => until(() => crew.prompts({ role: 'developer' }).length >= count);
