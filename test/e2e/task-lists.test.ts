import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../helpers/world.ts';

const TASKS =
  '# Tasks: Shop\n\n## Phase 1\n\n- [ ] T001 Lay it out\n\n## Phase 2\n\n- [ ] T002 [P] Cart\n- [ ] T003 [P] Pay\n';

/** It is too long for a prompt, which gets its start and the path of a copy. */
const SPEC = `Prices are in cents.\n${'More words.\n'.repeat(20_000)}The end.`;

const agreeing = (turn) =>
  turn.role === 'developer' ? turn.deliver() : turn.must('submit_review', { verdict: 'approve' });

test('a Spec Kit list runs with no planner, and a failure prompts no lead', async ({ world, crew }) => {
  world.init({ 'specs/tasks.md': TASKS, 'specs/spec.md': SPEC });
  symlinkSync(world.write('../private.md', 'Not for agents.'), join(world.repo, 'specs/plan.md'));
  let copy;
  crew.play = (turn) => {
    copy ??= readFileSync(/\/[^\s"]+spec\.md/.exec(turn.text)[0], 'utf8');
    return turn.taskId === '3' ? turn.must('complete_task', { summary: 'No bank.', status: 'failed' }) : agreeing(turn);
  };
  const flags = [
    '--project',
    world.repo,
    '--plan',
    'specs/tasks.md',
    '--no-planner',
    '--reviewer',
    'scripted',
    '--json',
  ];
  const { report, stderr } = await world.cli(1, ...flags);

  expect(report).toMatchObject({ kind: 'list', tasks: [{ status: 'done' }, { status: 'done' }, { status: 'failed' }] });
  expect(new Set(crew.turns.map(({ role }) => role))).toEqual(new Set(['developer', 'code-reviewer']));
  expect(crew.prompts({ taskId: '1' }).map(({ text }) => text.includes('Prices are in cents.'))).toEqual([true, true]);
  expect(crew.turns.filter(({ text }) => text.includes('Not for agents.'))).toEqual([]);
  expect(copy).toBe(SPEC);
  expect(stderr).toContain('is a link to another folder');
  expect(world.git('show', `${report.branch}:specs/tasks.md`)).toBe(TASKS.replace(/\[ \](?= T00[12])/g, '[X]').trim());
});

test("the chosen tag of a Task Master file is run and marked, and what can't run so is refused", async ({
  world,
  crew,
}) => {
  const list = { tasks: [{ id: 1, title: 'Store', status: 'pending' }] };
  world.init({ 'tasks.json': JSON.stringify({ master: list, cart: list }), 'idea.md': 'A shop.' });
  crew.play = agreeing;
  const start = (code, ...flags) => world.cli(code, '--project', world.repo, '--no-planner', ...flags);
  const { report } = await start(0, '--prd', 'tasks.json', '--tag', 'cart', '--json');
  expect(JSON.parse(world.git('show', `${report.branch}:tasks.json`))).toMatchObject({
    master: list,
    cart: { tasks: [{ status: 'done' }] },
  });

  const { stdout } = await world.cli(0, 'validate', join(world.repo, 'tasks.json'), '--tag', 'cart');
  expect(stdout).toContain('Format: Task Master task list, tag "cart"');
  expect((await start(2, '--task', 'Build it')).stderr).toContain('not a task');
  expect((await start(2, '--plan', 'idea.md')).stderr).toContain("can't run without a planner");
});
