import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

// Green means that a fresh clone of that exact commit, after set-up, passes the checks.

const IN_ORDER = ['a', { taskId: 'b', dependsOn: ['a'] }];
const linesIn = (world, file) => readFileSync(join(world.dir, file), 'utf8').trim().split('\n');

test('what set-up built for an earlier commit is not checked in place of this one', async ({ world, crew }) => {
  world.init({ '.gitignore': 'dist\n', 'source.txt': 'fine\n' });
  const workspace = { setup: 'mkdir -p dist && cp source.txt dist' };
  world.configure({ checks: ['grep -q fine dist/source.txt'], workspace, limits: { attempts: 1 } });
  crew.play = planning(IN_ORDER, (turn) => {
    if (turn.taskId === 'b') turn.write('source.txt', 'broken\n');
    return turn.deliver();
  });
  const { task, report } = await world.run(1);
  expect([task('a').status, task('b').status]).toEqual(['done', 'failed']);
  expect(report.checks).toMatchObject({ status: 'green', commit: task('a').commit });
});

test.for(['target', 'vendor', 'node_modules', '.mypy_cache'])(
  "an earlier check's output in %s cannot stand in for a deleted source",
  async (dir, { world, crew }) => {
    world.init({ '.gitignore': `${dir}\n`, 'src/a': 'a', 'src/b': 'b' });
    world.configure({ checks: [`mkdir -p ${dir} && cp src/* ${dir} && test -f ${dir}/b`], limits: { attempts: 1 } });
    crew.play = planning(['a'], (turn) => turn.sh('rm src/b') || turn.complete());
    expect((await world.run(1)).task('a').note).toContain('the checks failed');
  },
);

test('nothing that a check does with git is there for the next one', async ({ world, crew }) => {
  world.init();
  const isFresh = '! git config ran.before && ! git rev-parse -q --verify refs/tags/ran';
  world.configure({ checks: [`${isFresh} && git config ran.before yes && git tag ran`], limits: { attempts: 1 } });
  crew.play = planning(IN_ORDER);
  await world.run();
  expect(world.git('tag')).toBe('');
});

test("an earlier check's chmod is not there for the next one, even with core.fileMode=false", async ({
  world,
  crew,
}) => {
  world.provide('chmod');
  world.init({ tool: '' });
  world.git('config', 'core.fileMode', 'false');
  world.configure({ checks: ['test ! -x tool && chmod +x tool'], limits: { attempts: 1 } });
  crew.play = planning(['a']);
  expect((await world.run()).report.checks.status).toBe('green');
});

test("a link into the author's worktree, which only this machine has, is sent back", async ({ world, crew }) => {
  world.provide('ln');
  world.init();
  world.configure({ checks: ['test ! -L link || cat link'] });
  crew.play = planning(['a'], (turn) => {
    turn.sh(turn.attempt === 1 ? 'ln -s "$PWD/README.md" link' : 'ln -sf README.md link');
    return turn.complete();
  });
  const { report } = await world.run();
  expect(crew.prompts({ attempt: 2 })[0].text).toContain('"link" is a link to an absolute path');
  expect(world.show(report.branch, 'link')).toBe('README.md');
});

test('a change of attributes reaches the files that did not change', async ({ world, crew }) => {
  world.init({ 'script.sh': 'true\n' });
  world.configure({ checks: ['sh script.sh'], limits: { attempts: 1 } });
  crew.play = planning(['a'], (turn) => turn.write('.gitattributes', '*.sh text eol=crlf\n') ?? turn.complete());
  expect((await world.run(1)).task('a').note).toContain('the checks failed');
});

test('the checks and the agents see the whole tree of a sparse checkout', async ({ world, crew }) => {
  world.init({ 'seen/a': 'a', 'hidden/b': 'b' });
  world.git('sparse-checkout', 'set', 'seen');
  world.configure({ checks: ['test -f hidden/b && ! grep -rq broken hidden'] });
  crew.play = planning(['a'], (turn) => {
    turn.write('hidden/new', turn.attempt === 1 ? 'broken' : turn.read('hidden/b'));
    return turn.complete();
  });
  const { report, task } = await world.run();
  expect([task('a').attempts, world.show(report.branch, 'hidden/new')]).toEqual([2, 'b']);
  expect(existsSync(join(world.repo, 'hidden'))).toBe(false);
});

test('with setupInputs, set-up is repeated only when they change, and for the final tip', async ({ world, crew }) => {
  world.init({ '.gitignore': 'deps\nout\n', lock: '1\n' });
  const setup = `mkdir -p deps && cp lock deps && echo "$(basename "$PWD") $(cat lock)" >> ${world.dir}/setups`;
  const checks = ['test "$(cat lock)" = "$(cat deps/lock)" && test ! -e out && touch out'];
  world.configure({ checks, workspace: { setup, setupInputs: ['lock'] }, limits: { attempts: 1 } });
  crew.play = planning([...IN_ORDER, { taskId: 'c', dependsOn: ['b'] }], (turn) => {
    if (turn.taskId === 'b') turn.write('lock', '2\n');
    return turn.deliver();
  });
  await world.run();
  const setups = linesIn(world, 'setups');
  expect(setups.filter((line) => line.startsWith('checks'))).toEqual(['checks 1', 'checks 2', 'checks 2']);
  expect(setups.filter((line) => line.startsWith('developer'))).toEqual(['developer-1 1', 'developer-1 2']);
});

test('a wrong list of setupInputs is found out at the final tip', async ({ world, crew }) => {
  world.init({ '.gitignore': 'dist\n', 'source.txt': 'fine\n' });
  const workspace = { setup: 'mkdir -p dist && cp source.txt dist', setupInputs: ['README.md'] };
  world.configure({ checks: ['grep -q fine dist/source.txt'], workspace });
  crew.play = planning(['a'], (turn) => turn.write('source.txt', 'broken\n') ?? turn.complete());
  const { report } = await world.run(1);
  expect(report.checks.status).toBe('red');
  expect(crew.prompts({ role: 'lead' }).at(-1).text).toContain("The checks are red on the run's branch");
});

test('a check that rewrites the work sends it back with the diff', async ({ world, crew }) => {
  world.init();
  world.configure({ checks: ['test ! -f a.txt || { sed -i s/ugly/neat/ a.txt && grep -q neat a.txt; }'] });
  crew.play = planning(['a'], (turn) => turn.deliver(turn.attempt === 1 ? 'ugly\n' : 'neat\n'));
  const { report } = await world.run();
  expect(crew.prompts({ attempt: 2 })[0].text).toMatch(/rewrote a\.txt[\s\S]*-ugly\n\+neat/);
  expect(world.show(report.branch, 'a.txt')).toBe('neat');
});

test('work that repairs a red base hears what a check rewrote, and does not wait for another repair', async ({
  world,
  crew,
}) => {
  world.init();
  world.configure({ checks: ['test -f a.txt', 'sed -i s/ugly/neat/ a.txt'] });
  crew.play = planning(['a'], (turn) => turn.deliver(turn.attempt === 1 ? 'ugly\n' : 'neat\n'));
  const { report } = await world.run();
  expect(crew.prompts({ attempt: 2 })[0].text).toContain('rewrote a.txt');
  expect(report.checks.status).toBe('green');
});

test('rewrites that no author could prevent only warn', async ({ world, crew }) => {
  world.init({ 'old.txt': 'ugly\n', stamp: '' });
  world.configure({ checks: ['sed -i s/ugly/neat/ old.txt', 'echo ran >> stamp'], limits: { attempts: 1 } });
  crew.play = planning(['a'], (turn) => turn.write('stamp', 'the agent ran them too\n') ?? turn.deliver());
  const { report, stderr } = await world.run();
  expect(stderr.match(/they change tracked files: .*/g)).toEqual([expect.stringContaining('old.txt, stamp')]);
  expect(world.show(report.branch, 'old.txt')).toBe('ugly');
});

async function finishedRun(world, checks = ['! grep -qs broken *.txt']) {
  world.init();
  world.configure({ checks: checks.map((check) => `echo ran >> ${world.dir}/checks; ${check}`) });
  world.crew.play = planning(['a']);
  return (await world.run()).report;
}

function commitOn(world, branch, files) {
  world.git('switch', '-q', branch);
  world.commit(files);
  world.git('switch', '-q', 'main');
}

test('a commit added after the last landing is not green, and apply checks it', async ({ world }) => {
  const { branch } = await finishedRun(world);
  commitOn(world, branch, { 'late.txt': 'broken\n' });
  expect(await world.status()).toMatchObject({ head: world.git('rev-parse', branch), checks: { status: 'unchecked' } });
  expect((await world.cli(0, 'diff')).stdout).toContain('late.txt');

  const { report, stderr } = await world.cli(1, 'apply', '--json');
  expect([report.applied, report.kind, world.files('main')]).toEqual([false, 'refused', ['README.md']]);
  expect(stderr).toMatch(/Your branch is green.*the checks failed[\s\S]*--no-check/);
  expect((await world.cli(0, 'apply', '--no-check', '--json')).report.checks).toBe('unchecked');
  expect(world.files('main')).toContain('late.txt');
});

test('apply does not check again the very commit that is green', async ({ world }) => {
  await finishedRun(world);
  const before = linesIn(world, 'checks');
  expect((await world.cli(0, 'apply', '--json')).report).toMatchObject({ how: 'fast-forward', checks: 'green' });
  expect(linesIn(world, 'checks')).toEqual(before);
});

test('apply refuses a merge of two green branches that is red, but not one onto a red branch', async ({ world }) => {
  await finishedRun(world, ['! { test -f a.txt && test -f b.txt; } && test ! -f red']);
  world.commit({ 'b.txt': '' });
  await world.cli(1, 'apply');
  expect(world.files('main')).not.toContain('a.txt');
  world.commit({ red: '' });
  expect((await world.cli(0, 'apply')).stdout).toContain('Your branch was red before');
  expect(world.files('main')).toContain('a.txt');
});

test('apply changes nothing if it is interrupted, or if the checkout moves while it checks', async ({ world }) => {
  const [started, go] = ['started', 'go'].map((name) => join(world.dir, name));
  await finishedRun(world, [`test ! -f slow || { touch ${started}; until test -f ${go}; do sleep 0.05; done; }`]);
  world.commit({ slow: '' });

  const interrupted = world.start('apply');
  await until(() => existsSync(started));
  interrupted.kill('SIGINT');
  expect((await interrupted.ended).code).toBe(130);

  const ran = linesIn(world, 'checks').length;
  const overtaken = world.start('apply');
  await until(() => linesIn(world, 'checks').length > ran);
  world.git('switch', '-qc', 'other');
  world.write(go, '');
  expect(await overtaken.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('Your checkout moved') });
  expect(world.files('HEAD')).not.toContain('a.txt');
});
