import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const text = (length) => 'y'.repeat(length);
const tasks = (count) => Array.from({ length: count }, (_, i) => ({ taskId: `t${i}`, role: 'developer' }));
const roles = (count) => Array.from({ length: count }, (_, i) => [`.flightdeck/roles/r${i}.md`, 'Work.']);
const task = (fields) => ({ role: 'developer', taskId: Object.keys(fields)[0], ...fields });

/** A command, its fields at a size, the limit, and the refusal of one more. */
const FIELDS = [
  ['agent_message', (n) => ({ to: 'lead', content: text(n) }), 262_144, /256 KB/],
  ['declare_tasks', (n) => ({ tasks: tasks(n) }), 500, /tasks.*500 entries/],
  ['add_task', (n) => task({ taskId: text(n) }), 100, /100 characters/],
  ['add_task', (n) => task({ title: text(n) }), 1000, /1000 characters/],
  ['add_task', (n) => task({ description: text(n) }), 65_536, /65536 characters/],
  ['add_task', (n) => task({ acceptance: Array(n).fill('It works.') }), 100, /acceptance.*100 entries/],
  ['create_group', (n) => ({ name: text(n) }), 120, /120 characters/],
  ['remember', (n) => ({ key: text(n), content: 'A note.' }), 200, /200 characters/],
  ['remember', (n) => ({ key: 'long', content: text(n) }), 16_000, /16000 characters/],
  ['recall', (n) => ({ query: text(n) }), 4000, /4000 characters/],
];

test('the longest task starts, and a command takes each field at its limit and not past it', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = (turn) => turn.cancelled;
  await world.serve();
  const { runId } = (await world.api('/runs', { project: world.repo, task: text(262_144) })).body;
  expect((await until(() => crew.turns[0])).text.includes(text(262_144))).toBe(true);
  const command = (name, args) => world.api(`/runs/${runId}/commands/${name}`, args);
  await command('pause_run', {});

  for (const [name, sized, most, message] of FIELDS) {
    const refusal = { status: 400, body: { error: { message: expect.stringMatching(message) } } };
    expect(await command(name, sized(most + 1)), name).toMatchObject(refusal);
    expect(await command(name, sized(most)), name).toMatchObject({ status: 200 });
  }
});

/** What a start adds to its request, its refusal, and the files that it finds. */
const STARTS = [
  [{ task: text(262_145) }, /task.*256 KB/],
  [{ project: `/${text(256)}` }, /project.*255 between slashes/],
  [{ project: '/a'.repeat(2048) }, /4,095 bytes/],
  [{ project: '/a\0b' }, /absolute path/],
  [{ context: Array(21).fill('/a') }, /context.*20 entries/],
  [{ config: { checks: Array(51).fill('true') } }, /checks.*50 entries/],
  [{ config: { checks: [text(4001)] } }, /checks.*4000 characters/],
  [{ config: { review: { reviewers: [text(201)] } } }, /reviewers.*200 characters/],
  [{}, /big\.md.*65536 characters/, [['.flightdeck/roles/big.md', text(65_537)]]],
  [{}, /big\.md.*256 KB/, [['.flightdeck/roles/big.md', text(262_145)]]],
  [{}, /501 roles.*500 at most/, roles(501)],
];

test('a start past a limit is refused, and leaves no run or branch', async ({ world }) => {
  world.init();
  await world.serve();
  for (const [fields, message, files = []] of STARTS) {
    for (const [file, content] of files) world.write(file, content);
    const { status, body } = await world.api('/runs', { project: world.repo, task: 'Build.', ...fields });
    expect([status, body.error?.message]).toEqual([400, expect.stringMatching(message)]);
    rmSync(join(world.repo, '.flightdeck'), { recursive: true, force: true });
  }
  expect([(await world.api('/runs')).body, world.git('branch')]).toEqual([[], '* main']);
});

test('an argument past a limit exits 2 with a short message', async ({ world }) => {
  world.init();
  await world.serve();
  const run = ['run', '--project', world.repo, '--task', 'Build.'];
  for (const [args, message] of [
    [['status', text(20_000)], /too long.*16 KB/],
    [['approve', text(5000)], /Nothing waits/],
    [['validate', text(256)], /name too long/],
    [[...run, '--context', world.write('../big.md', text(2 ** 20 + 1))], /big\.md is larger than 1 MB/],
    [[...run, '--max-iterations', '101'], /attempts.*100/],
    [[...run, '--budget', '1e10'], /budget.*1,000,000,000/],
  ]) {
    const { stderr } = await world.cli(2, ...args);
    expect(stderr).toMatch(message);
    expect(stderr.length).toBeLessThan(500);
  }
});
