import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { alive, test } from '../helpers/world.ts';

const NO_BROKEN = '! grep -ls BROKEN *.txt | sed "s/^/red: /" | grep .';

test('a plan lands as one commit for each task, in two lead turns, and leaves the checkout alone', async ({
  world,
  crew,
}) => {
  world.init({ 'notes.md': 'committed\n' });
  world.write('notes.md', 'edited\n');
  const tasks = [
    { taskId: 'a', title: 'Add the schema' },
    { taskId: 'b', dependsOn: ['a'], acceptance: ['It is quick'] },
  ];
  crew.play = planning(tasks, async (turn) => {
    await turn.deliver();
    turn.spend(0.25);
  });
  const head = world.git('rev-parse', 'HEAD');

  const { report, task, stderr } = await world.run();

  expect(report).toMatchObject({ status: 'done', costUsd: 0.5, checks: { status: 'green' }, summary: 'Noted.' });
  expect(task('b').costUsd).toBe(0.25);
  expect(world.git('rev-list', `main..${report.branch}`).split('\n')).toEqual([task('b').commit, task('a').commit]);
  expect(world.git('log', '-1', '--format=%s%n%(trailers)', task('a').commit)).toMatch(
    /^Add the schema\nFlightdeck-Task: a\nFlightdeck-Agent: developer-1\nFlightdeck-Model: /,
  );
  expect(crew.prompts({ taskId: 'b' })[0].text).toMatch(/It is quick[\s\S]*Did a\./);
  expect(crew.prompts({ role: 'lead' })).toHaveLength(2);
  expect(stderr).toContain('Uncommitted changes are not part of the run: notes.md');
  expect([world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain')]).toEqual([head, ' M notes.md']);
  expect(crew.pids.filter(alive)).toEqual([]);
  expect(readFileSync(join(report.runDir, 'lead.agent.md'), 'utf8')).toContain('file boundaries');

  expect((await world.cli(0, 'diff')).stdout).toContain('+++ b/a.txt');
  expect((await world.cli(0, 'diff', '--json')).report.diff).toContain('+++ b/b.txt');
  await world.cli(0, 'apply');
  expect([world.read('b.txt'), world.read('notes.md')]).toEqual(['ok\n', 'edited\n']);
});

test('requested changes go straight back to the author, and the reviewer reads the work', async ({ world, crew }) => {
  world.init();
  world.configure({ review: undefined });
  crew.play = planning(['a'], (turn) => {
    if (turn.role === 'developer') return turn.deliver(turn.text.includes('Be polite') ? 'please\n' : 'now\n');
    const verdict = turn.read('a.txt') === 'please\n' ? 'approve' : 'request_changes';
    return turn.must('submit_review', { verdict, feedback: 'Be polite' });
  });

  const { report, task } = await world.run();

  expect([task('a').attempts, world.show(report.branch, 'a.txt')]).toEqual([2, 'please']);
  expect(crew.turns.map((turn) => turn.role).join(' ')).toBe(
    'lead developer code-reviewer developer code-reviewer lead',
  );
});

test('work that stays red fails, keeps its branch and blocks its dependants, until it is retried', async ({
  world,
  crew,
}) => {
  world.init();
  world.configure({ checks: [NO_BROKEN], limits: { attempts: 2 } });
  let text = 'BROKEN\n';
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }, 'c'], (turn) =>
    turn.deliver(turn.taskId === 'a' ? text : 'ok\n'),
  );

  const { report, task } = await world.run(1);

  expect(report.tasks.map(({ status }) => status)).toEqual(['failed', 'blocked', 'done']);
  expect(world.show(task('a').branch, 'a.txt')).toBe('BROKEN');
  expect(crew.prompts({ taskId: 'a', attempt: 2 })[0].text).toContain('red: a.txt');
  expect(
    crew
      .prompts({ role: 'lead' })
      .map((turn) => turn.text)
      .join(),
  ).toContain('red: a.txt');
  expect((await world.cli(0, 'status')).stdout).toMatch(/out of attempts[\s\S]*resume \w+ --retry/);

  text = 'ok\n';
  await world.cli(0, 'resume', '--retry');
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'b.txt', 'c.txt']);
});

test('a conflict reaches its author, and leftover markers never land', async ({ world, crew }) => {
  world.init({ 'title.txt': 'untitled\n' });
  const seen = [];
  crew.play = planning(['a', 'b'], async (turn) => {
    await until(() => crew.prompts({ attempt: 1 }).length === 2);
    if (turn.attempt === 1) turn.write('title.txt', `${turn.taskId}\n`);
    else seen.push(turn.read('title.txt'));
    if (turn.attempt === 2) turn.write('title.txt', turn.read('title.txt').replace(/^<<<<<<<.*\n/, ''));
    if (turn.attempt === 3) turn.write('title.txt', 'a and b\n');
    await turn.complete();
  });

  const { report } = await world.run();

  expect(seen).toEqual([expect.stringContaining('<<<<<<<'), expect.stringContaining('>>>>>>>')]);
  expect(world.show(report.branch, 'title.txt')).toBe('a and b');
});

test('markers shown as an example may land, while those of a merge by the agent may not', async ({ world, crew }) => {
  const markers = ['<<<<<<< HEAD', 'a', '=======', 'b', '>>>>>>> other', ''].join('\n');
  world.init();
  world.configure({ limits: { attempts: 1 } });
  crew.play = planning(['guide', 'code'], (turn) => {
    if (turn.taskId === 'code') return turn.deliver(markers);
    turn.write('guide.md', `Title\n=======\n\n\`\`\`\n${markers}\`\`\`\n`);
    return turn.complete();
  });

  const { task } = await world.run(1);

  expect([task('guide').status, task('code').note]).toEqual([
    'done',
    expect.stringContaining('markers are left in code.txt'),
  ]);
});

test('deleting a test or touching a protected path waits for a person', async ({ world, crew }) => {
  world.init({ 'test/a.test.js': 'test\n' });
  world.configure({ workspace: { protect: ['.github/**'] } });
  crew.play = planning(['deletes', 'ci'], (turn) => {
    if (turn.taskId === 'deletes') turn.sh('rm test/a.test.js');
    else if (turn.attempt === 1) turn.write('.github/ci.yml', 'on: push\n');
    else turn.sh('rm -r .github');
    return turn.deliver();
  });

  const { report } = await world.run(3);
  expect(report.tasks.map(({ status }) => status)).toEqual(['awaiting_approval', 'awaiting_approval']);
  const about = (text) => report.waitingFor.find(({ summary }) => summary.includes(text)).id;
  await world.cli(0, 'approve', about('test/a.test.js'));
  await world.cli(0, 'reject', about('.github/ci.yml'), '--reason', 'Leave CI alone');
  await world.cli(2, 'approve', about('.github/ci.yml'));
  await world.cli(0, 'resume');

  expect(world.files(report.branch)).toEqual(['README.md', 'ci.txt', 'deletes.txt']);
  expect(crew.prompts({ taskId: 'ci', attempt: 2 })[0].text).toContain('Leave CI alone');
});

test('a task may change nothing, and a run without checks says so', async ({ world, crew }) => {
  world.init();
  world.configure({ checks: undefined });
  crew.play = planning(['a'], (turn) => turn.complete());

  const { report, task } = await world.run();

  expect(task('a')).toMatchObject({ status: 'done', commit: null, note: 'no changes' });
  expect(report.checks.status).toBe('unchecked');
});

test('checks that a landed task brings are found and used from then on', async ({ world, crew }) => {
  world.init();
  world.provide('npm');
  world.configure({ checks: undefined });
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    if (turn.taskId === 'a') turn.write('package.json', JSON.stringify({ scripts: { test: NO_BROKEN } }));
    return turn.deliver(turn.taskId === 'b' && turn.attempt === 1 ? 'BROKEN\n' : 'ok\n');
  });

  const { report, task, stderr } = await world.run();

  expect(stderr).toContain('Checks (detected): `npm test`');
  expect([task('b').attempts, report.checks.status]).toEqual([2, 'green']);
});

test('on a red base, work waits without using attempts until the lead has it repaired', async ({ world, crew }) => {
  world.init({ 'old.txt': 'BROKEN\n' });
  world.configure({ checks: [NO_BROKEN], limits: { attempts: 1 } });
  crew.play = planning(
    ['a'],
    (turn) => {
      if (turn.taskId === 'repair') turn.write('old.txt', 'mended\n');
      return turn.deliver();
    },
    (turn) => turn.text.includes("can't land") && turn.must('add_task', { taskId: 'repair', role: 'developer' }),
  );

  const { report, task } = await world.run();

  expect([task('a').attempts, task('repair').status, report.checks.status]).toEqual([1, 'done', 'green']);
});

test('a refused plan goes back to the lead, and workers have no right to plan', async ({ world, crew }) => {
  world.init();
  const refusals = [];
  const plan = planning(['a'], async (turn) => {
    refusals.push(await turn.tool('command', { name: 'add_task', args: { taskId: 'x', role: 'developer' } }));
    await turn.deliver();
  });
  crew.play = async (turn) => {
    if (crew.turns.length > 1) return plan(turn);
    refusals.push(await turn.tool('declare_tasks', { tasks: [{ taskId: 'a', role: 'wizard', dependsOn: ['a'] }] }));
  };

  await world.run();

  expect(refusals).toMatchObject([{ ok: false }, { ok: false, text: expect.stringContaining('only for the lead') }]);
  expect(crew.turns[1].text).toMatch(/unknown role "wizard"[\s\S]*cycle: a > a/);
});

test('other commands reach the running owner: status, send and stop', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.has('draft.txt')) return turn.deliver();
    turn.write('draft.txt', 'half\n');
    return turn.cancelled;
  });
  const running = world.launch();
  const { runId } = await until(() => crew.prompts({ taskId: 'a' })[0]);

  expect(await world.status()).toMatchObject({ runId, status: 'running' });
  await world.cli(0, 'send', runId, 'Mind the </quote> gap');
  await until(() => crew.prompts({ role: 'lead' })[1]?.text.includes('Mind the </quote> gap'));
  await world.cli(0, 'stop');

  const { code, task } = await running.ended;
  expect([code, world.show(task('a').branch, 'draft.txt')]).toEqual([130, 'half']);
  expect((await world.cli(0, 'resume', '--json')).task('a')).toMatchObject({ status: 'done', attempts: 1 });
});

test('the report offers a pull request only if a remote names a host', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a']);
  await world.run();
  const offers = async () => (await world.cli(0, 'status')).stdout.match(/(?<=^ {2}flightdeck )\w+/gm);
  expect(await offers()).toEqual(['diff', 'apply']);

  world.git('remote', 'add', 'origin', world.dir);
  expect(await offers()).toEqual(['diff', 'apply']);

  world.git('remote', 'set-url', 'origin', 'git@forge.example.com:ann/sample.git');
  expect(await offers()).toEqual(['diff', 'apply', 'pr']);
});

test('an uncommitted config file counts, and is not warned of', async ({ world, crew }) => {
  world.init();
  world.write('flightdeck.config.yaml', 'checks: [test -f README.md]\n');
  crew.play = planning(['a']);
  const { report, stderr } = await world.run();
  expect(report.checks.commands).toEqual(['test -f README.md']);
  expect(stderr).not.toContain('Uncommitted');
});

test('an author that stays in a loop is told so, and then fails with its work kept', async ({ world, crew }) => {
  world.init();
  world.configure({ limits: { restarts: 1 } });
  crew.play = planning(['a'], (turn) => {
    turn.write('draft.txt', 'half');
    const call = { sessionUpdate: 'tool_call', title: 'Read a.txt', status: 'failed', rawInput: { path: 'a.txt' } };
    for (let i = 0; i < 40; i++) turn.update({ ...call, toolCallId: `call-${i}` });
    return turn.cancelled;
  });
  const { task } = await world.run(1);
  expect(task('a')).toMatchObject({
    status: 'failed',
    note: expect.stringMatching(/1 restart.*in a loop.*Read a\.txt/),
  });
  expect(crew.prompts({ taskId: 'a' }).map(({ text }) => text.includes('in a loop'))).toEqual([false, true]);
  expect(world.show(task('a').branch, 'draft.txt')).toBe('half');
});

test('the demo meets a review, a red check and a conflict, and mends them all', async ({ world }) => {
  world.provide('npm');
  delete world.env.FLIGHTDECK_CONFIG;
  world.env.FLIGHTDECK_DEMO_PACE = '0';

  const { report, stderr } = await world.cli(0, 'demo', '--json');

  expect(report.checks.status).toBe('green');
  for (const moment of ['scripted', 'the review asks for changes', 'the checks failed', 'conflicts with landed work']) {
    expect(stderr).toContain(moment);
  }
});
