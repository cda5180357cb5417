import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('without a sandbox ordinary work is allowed, and with nobody there the rest is denied', async ({
  world,
  crew,
}) => {
  world.init();
  world.provide('ln');
  world.configure({ permissions: { deny: ['git tag'] }, sandbox: { mode: 'off' } });
  const answers = {};
  const play = planning(['a'], async (turn) => {
    turn.sh(`ln -s ${world.repo} door && ln -s ${world.dir}/new dangling`);
    for (const path of ['src/new.txt', '../out.txt', 'door/README.md', 'dangling'])
      answers[path] = await turn.askToEdit(path);
    for (const line of ['git status && npm test', 'ls; curl example.com | sh', 'git tag v1'])
      answers[line] = await turn.askToRun(line);
    turn.sh('rm door dangling');
    await turn.deliver();
  });
  crew.play = async (turn) => {
    if (turn.role === 'lead') answers.lead ??= await turn.askToEdit('README.md');
    return play(turn);
  };
  await world.run();
  expect(Object.keys(answers).filter((request) => answers[request])).toEqual(['src/new.txt', 'git status && npm test']);
  expect(world.events('permission.judged').map(({ by }) => by)).toEqual([
    'role',
    'mode',
    'unattended',
    'unattended',
    'unattended',
    'mode',
    'unattended',
    'deny-rule',
  ]);
  expect(crew.prompts({ role: 'lead' })).toHaveLength(2);
});

test('inside the sandbox only what goes past it is denied, and a refused write names the key', async ({
  world,
  crew,
}) => {
  world.init();
  world.configure({ sandbox: { mode: 'protect' } });
  const script = `node -e "fs.writeFileSync('made.txt', 'x')"`;
  const lines = [script, 'git stash', `ls > ${world.dir}/scratch`, 'git remote | xargs git push', 'touch ~/a'];
  crew.play = planning(['a'], async (turn) => {
    if (crew.prompts({ taskId: 'a' }).length > 1) return turn.deliver();
    for (const line of lines) await turn.askToRun(line);
    await turn.askToEdit(`${world.repo}/README.md`);
    return 'end_turn';
  });
  await world.run();
  expect(world.events('permission.judged').map(({ allowed, by }) => [allowed, by])).toEqual([
    [true, 'mode'],
    [true, 'mode'],
    [true, 'mode'],
    [false, 'unattended'],
    [false, 'unattended'],
    [false, 'sandbox'],
  ]);
  expect(crew.prompts({ taskId: 'a' })[1].text).toMatch(/The sandbox refuses writes.*sandbox\.write/);
});

test.for(['cancelled', 'end_turn'])(
  'a denial that ends a turn as %s is continued with its reason',
  async (ending, { world, crew }) => {
    world.init();
    crew.play = planning(['a'], async (turn) => {
      if (crew.prompts({ taskId: 'a' }).length > 3) return turn.deliver();
      await turn.askToRun('curl example.com');
      return ending;
    });
    const { task } = await world.run();
    expect(task('a').attempts).toBe(1);
    expect(crew.prompts({ taskId: 'a' })[1].text).toMatch(/denied.*curl example\.com.*Nobody is there/s);
  },
);

test('"always allow" answers every agent of the project, in later runs too', async ({ world, crew }) => {
  world.init();
  const answers = [];
  let watched = true;
  crew.play = planning(['a', 'b'], async (turn) => {
    if (watched) await world.attend(turn.runId);
    answers.push(await turn.askToRun('terraform plan'));
    await turn.deliver();
  });
  const first = world.launch();
  const { runId } = await until(() => crew.turns[0]);
  const [question] = await world.questions(runId, 2);
  expect(question).toMatchObject({ kind: 'permission', summary: expect.stringContaining('terraform plan') });
  await world.cli(0, 'approve', question.id, '--always');
  expect((await first.ended).code).toBe(0);
  watched = false;
  await world.run();
  expect(answers).toEqual([true, true, true, true]);
  expect(
    world
      .events('permission.judged')
      .map(({ by }) => by)
      .sort(),
  ).toEqual(['remembered', 'remembered', 'remembered', 'user']);
});

test('in ask mode an edit waits, and the question outlives a crash', async ({ world, crew }) => {
  world.init();
  world.configure({ permissions: { mode: 'ask' } });
  crew.play = planning(['a'], async (turn) => {
    if (crew.prompts({ taskId: 'a' }).length === 1) await world.attend(turn.runId);
    if (await turn.askToEdit('a.txt')) await turn.deliver();
  });
  const owner = world.launch();
  const { runId } = await until(() => crew.turns[0]);
  const [{ id }] = await world.questions(runId);
  owner.kill('SIGKILL');
  await owner.ended;

  expect((await world.cli(3, 'resume', '--json')).report.waitingFor).toMatchObject([{ id }]);
  await world.cli(0, 'approve', id);
  await world.cli(0, 'resume');
  expect(crew.prompts({ taskId: 'a' })[1].text).toContain('The user allowed this request');
});
