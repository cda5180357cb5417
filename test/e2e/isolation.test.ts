import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

// Only the merge queue moves the run's branch, only `apply` touches the user's repository, and no work is lost.

const secondPrompt = (crew) => crew.prompts({ attempt: 2 })[0].text;

function usersRepository(world) {
  const refs = world.git('for-each-ref').split('\n');
  return {
    refs: refs.filter((ref) => !ref.includes('refs/heads/flightdeck/')),
    files: ['', 'hooks', 'info'].map((dir) => readdirSync(join(world.repo, '.git', dir))),
    contents: ['config', 'HEAD', 'index', 'info/exclude', 'hooks/pre-push'].map((file) => world.read(`.git/${file}`)),
  };
}

test("nothing that set-up or an agent does with git reaches the user's repository", async ({ world, crew }) => {
  world.init();
  world.git('branch', 'feature');
  world.git('tag', 'v1');
  world.script('.git/hooks/pre-push', 'true');
  const setup =
    'echo overwritten > "$(git rev-parse --git-path hooks)/pre-push"; git config core.hooksPath "$PWD/gone"';
  world.configure({ checks: ['test ! -f red'], workspace: { setup } });
  const before = usersRepository(world);
  crew.play = planning(['a'], (turn) => {
    if (turn.attempt > 1)
      return turn.sh('rm red') || turn.deliver(turn.sh('git describe --tags --abbrev=0 origin-of-all'));
    turn.sh('git branch origin-of-all main && touch red && git add red && git commit -qm Red');
    turn.sh(`git branch -f flightdeck/${turn.runId}/main && git branch -f main && git branch -D feature`);
    turn.sh('git tag v2 && git config user.name Intruder && echo "*" >> "$(git rev-parse --git-path info/exclude)"');
    return turn.complete();
  });

  const { report, task } = await world.run();

  expect(usersRepository(world)).toEqual(before);
  expect([task('a').attempts, world.show(report.branch, 'a.txt')]).toEqual([2, 'v1']);
  expect(world.git('log', '--format=%an', report.branch)).toBe('Test\nTest');
});

test("an agent can't turn the user's hooks off, and they run on its branch", async ({ world, crew }) => {
  world.init();
  world.script('.git/hooks/pre-commit', 'git branch --show-current; exit 1');
  world.configure({ limits: { attempts: 2 } });
  crew.play = planning(['a'], (turn) => turn.sh('git config core.hooksPath /dev/null') || turn.deliver());
  const { task } = await world.run(1);
  expect(secondPrompt(crew)).toContain(`\n${task('a').branch}`);
});

test.for(['.git/hooks', 'REPO/.git/hooks', 'REPO/.githooks', '../hooks'])(
  "with core.hooksPath set to %s, the user's hooks run",
  async (path, { world, crew }) => {
    world.init();
    const hooksPath = path.replace('REPO', world.repo);
    world.script(`${hooksPath}/pre-commit`, 'echo the hook of the user; exit 1');
    world.git('config', 'core.hooksPath', hooksPath);
    world.configure({ limits: { attempts: 2 } });
    crew.play = planning(['a']);
    await world.run(1);
    expect(secondPrompt(crew)).toContain('the hook of the user');
  },
);

test.for(['.git/hooks', '.githooks'])(
  "a set-up that installs hooks does not follow an absolute core.hooksPath into the user's %s",
  async (dir, { world, crew }) => {
    world.init();
    world.script(`${dir}/pre-push`, 'true');
    world.git('config', 'core.hooksPath', join(world.repo, dir));
    const setup =
      'hooks=$(git rev-parse --git-path hooks) && mkdir -p "$hooks" && echo overwritten > "$hooks/pre-push"';
    world.configure({ workspace: { setup } });
    crew.play = planning(['a']);
    await world.run();
    expect(world.read(`${dir}/pre-push`)).toBe('#!/bin/sh\ntrue\n');
  },
);

test('hooks that set-up installs count where the user has none', async ({ world, crew }) => {
  world.script('hooks/pre-commit', 'echo not this time; exit 1');
  world.init();
  world.configure({ workspace: { setup: 'git config core.hooksPath hooks' }, limits: { attempts: 1 } });
  crew.play = planning(['a']);
  expect((await world.run(1)).task('a').note).toContain('the commit was refused');
});

const WAYS_WITH_THE_INDEX = {
  'hides a change from git': ['git update-index --assume-unchanged kept/x && echo new > kept/x', 'M\tkept/x'],
  'makes its checkout sparse': ['git sparse-checkout set kept && echo new > kept/x', 'M\tkept/x'],
  'stops tracking a file': ['git rm -q --cached other/y && echo y > .gitignore', 'A\t.gitignore\nD\tother/y'],
  'deletes its git folder': ['echo new > kept/x && rm -r "$(git rev-parse --git-dir)"', 'M\tkept/x'],
  'starts a branch with no history': [
    'git checkout -q --orphan new && echo new > kept/x && git commit -qam All',
    'M\tkept/x',
  ],
};

test.for(Object.keys(WAYS_WITH_THE_INDEX))('what an agent meant lands when it %s', async (way, { world, crew }) => {
  const [command, changes] = WAYS_WITH_THE_INDEX[way];
  world.init({ 'kept/x': 'x\n', 'other/y': 'y\n' });
  world.configure({ limits: { attempts: 1 } });
  crew.play = planning(['a'], (turn) => {
    turn.sh(command);
    return turn.complete();
  });
  const { report } = await world.run();
  expect(world.git('diff', '--no-renames', '--name-status', 'main', report.branch)).toBe(changes);
});

test('a deleted worktree comes back with what was committed or staged, and its author is told', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.attempt > 1) return turn.deliver();
    turn.sh('echo 1 > committed && git add -A && git commit -qm Work && echo 2 > staged && git add -A');
    rmSync(join(turn.cwd, '../..'), { recursive: true });
    turn.write('afterwards', '3');
    return turn.complete();
  });
  const { report } = await world.run();
  expect(secondPrompt(crew)).toContain('Your folder was deleted');
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'afterwards', 'committed', 'staged']);
});

test('`git init` in a deleted worktree does not land as the deletion of every file', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.attempt > 1) return turn.deliver();
    rmSync(turn.cwd, { recursive: true });
    turn.write('afterwards', '');
    turn.sh('git init -q && git add -A && git commit -qm Again');
    return turn.complete();
  });
  const { report } = await world.run();
  expect(secondPrompt(crew)).toContain('Your folder was deleted');
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'afterwards']);
});

test.for(['true', 'false'])('executable bits land, with core.fileMode=%s', async (fileMode, { world, crew }) => {
  world.provide('chmod');
  world.script('was-executable', '');
  world.init({ 'by-chmod': '', 'by-git': '' });
  world.git('config', 'core.fileMode', fileMode);
  crew.play = planning(['a'], (turn) => {
    turn.sh('chmod +x by-chmod && touch new && git add --chmod=+x by-git new && git add --chmod=-x was-executable');
    return turn.complete();
  });
  const { report } = await world.run();
  const executables = world.git('ls-tree', report.branch).match(/(?<=^100755.*\t).*/gm);
  expect(executables).toEqual(['by-chmod', 'by-git', 'new']);
});

test('a tracked file that set-up rewrites lands only if the agent changes it too, not by `git add -A`', async ({
  world,
  crew,
}) => {
  world.init({ lock: 'old\n' });
  world.configure({ workspace: { setup: 'echo rewritten >> lock' }, limits: { attempts: 1 } });
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    if (turn.taskId === 'b') turn.write('lock', 'new package\n');
    turn.sh('git add -A && git commit -qm Everything');
    return turn.deliver();
  });
  const { task } = await world.run();
  expect(['a', 'b'].map((id) => world.show(task(id).commit, 'lock'))).toEqual(['old', 'new package']);
});

test('a task goes on when all that we knew of its worktree is deleted', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.attempt > 1) return turn.deliver();
    turn.write('draft', 'precious');
    rmSync(join(turn.sh('git rev-parse --absolute-git-dir'), '..'), { recursive: true });
    return turn.complete();
  });
  await world.run();
  const folder = join(crew.prompts({ taskId: 'a' })[0].cwd, '..');
  expect(readdirSync(folder).filter((name) => existsSync(join(folder, name, 'draft')))).toHaveLength(1);
});

test.for(['worktree', 'shared'])('a file whose name is not UTF-8 lands, in %s mode', async (mode, { world, crew }) => {
  const name = Buffer.from('caf\xe9.txt', 'latin1');
  world.init();
  world.configure({ workspace: { mode } });
  crew.play = planning(['a'], (turn) => {
    writeFileSync(Buffer.concat([Buffer.from(`${turn.cwd}/`), name]), 'x');
    return turn.complete();
  });
  const { report } = await world.run();
  const listing = execFileSync('git', ['ls-tree', '-z', '--name-only', report.branch], {
    cwd: world.repo,
    env: world.env,
  });
  expect(listing.includes(name)).toBe(true);
});

test('an author hears which of its files git ignores, each time the checks fail', async ({ world, crew }) => {
  world.init({ '.gitignore': 'lib/\nbuilt\n', 'src/main': '' });
  world.configure({ checks: ['test ! -f a.txt || test -f src/lib/util'], workspace: { setup: 'touch built' } });
  crew.play = planning(['a'], (turn) => {
    turn.write('src/lib/util', 'x');
    if (turn.attempt === 3) turn.sh('git add --force src/lib');
    return turn.deliver(`${turn.attempt}`);
  });
  const { report } = await world.run();
  for (const attempt of [2, 3]) expect(crew.prompts({ attempt })[0].text).toContain('did not see them: src/lib/. ');
  expect(world.files(report.branch)).toContain('src/lib/util');
});

test('a copy never replaces what set-up or an agent has written, but follows its original', async ({ world, crew }) => {
  world.init({ '.gitignore': 'deps\n' });
  for (const name of ['installed', 'edited', 'plain']) world.write(`deps/${name}`, 'old ');
  const workspace = { setup: 'test -f a.txt || echo -n "set-up " > deps/installed', copy: ['deps'] };
  world.configure({ workspace });
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    if (turn.taskId === 'b') return turn.deliver(turn.sh('cat deps/installed deps/edited deps/plain'));
    turn.write('deps/edited', 'agent ');
    for (const name of ['installed', 'edited', 'plain']) world.write(`deps/${name}`, 'newer');
    return turn.deliver();
  });
  const { report } = await world.run();
  expect(world.show(report.branch, 'b.txt')).toBe('set-up agent newer');
});

test('a damaged repository is named as that, and not taken for a missing branch', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a']);
  const { report } = await world.run();
  for (const content of ['garbage\n', `${'1'.repeat(40)}\n`]) {
    world.write(`.git/refs/heads/${report.branch}`, content);
    expect((await world.status()).reason).toMatch(/can't be read.*(broken ref|damaged)/);
    expect((await world.cli(1, 'apply')).stderr).toMatch(/broken ref|damaged/);
  }
});
