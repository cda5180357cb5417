import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('odd characters in paths, a trunk branch, a detached HEAD, no remote and no identity', async ({ world, crew }) => {
  const name = `-naïve "it's" $(x) *.txt`;
  world.repo = join(world.dir, `my "répo" it's`);
  world.env.FLIGHTDECK_STATE_DIR = join(world.dir, "Application Support/l'état");
  world.init({}, 'trunk');
  world.git('checkout', '-q', '--detach');
  put(world.env.HOME, '.gitconfig', '[user]\nuseConfigOnly = true\n');
  crew.play = planning([{ taskId: 'a/../b~ c.lock' }], (turn) => turn.write(name, 'x\n') ?? turn.complete());

  const { report } = await world.run();
  await world.cli(0, 'apply');

  expect(world.read(name)).toBe('x\n');
  expect(world.git('log', '-1', '--format=%an', report.branch)).toBe('Flightdeck');
  expect(world.files('trunk')).toEqual(['README.md']);
});

test('a project in a subfolder of a linked worktree', async ({ world, crew }) => {
  world.init({ 'apps/web/index.js': '' });
  world.git('worktree', 'add', '-q', '-b', 'feature', '../linked');
  world.repo = join(world.dir, 'linked');
  world.commit({ 'apps/web/feature.js': '' });
  world.configure({ checks: ['test -f feature.js'] });
  crew.play = planning(['a']);

  const { report } = await world.run(0, '--project', join(world.repo, 'apps/web'));
  await world.cli(0, 'apply');

  expect(world.files('feature')).toContain('apps/web/a.txt');
  expect(report.project).toBe(join(world.repo, 'apps/web'));
});

test('submodules are filled from the checkout, and edits inside them go back to the author', async ({
  world,
  crew,
}) => {
  const main = world.repo;
  world.repo = join(world.dir, 'library');
  world.init({ 'lib.js': 'lib\n' });
  world.repo = main;
  world.init();
  world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', '../library', 'vendor/lib');
  world.commit();
  rmSync(join(world.dir, 'library'), { recursive: true });
  world.configure({ checks: ['test -f vendor/lib/lib.js'] });
  const config = world.read('.git/config');
  crew.play = planning(
    ['a'],
    (turn) => turn.write('vendor/lib/lib.js', turn.attempt === 1 ? 'edited\n' : 'lib\n') ?? turn.deliver(),
  );

  await world.run();

  expect(crew.prompts({ attempt: 2 })[0].text).toMatch(/submodule[\s\S]*vendor\/lib/);
  expect(world.read('.git/config')).toBe(config);
});

test('copied files and what set-up makes are there, but are never committed', async ({ world, crew }) => {
  world.init({ '.gitignore': '.env\n', 'package.json': '{}' });
  world.write('.env', 'A=1\n');
  world.write('local/key.pem', 'not ignored\n');
  const setup = `cp package.json installed.json; mkdir -p node_modules/x; touch node_modules/x/i.js; echo "$PWD" >> ${world.dir}/setups`;
  const checks = ['test -f .env && test "$(cat package.json)" = "$(cat installed.json)"'];
  world.configure({ checks, workspace: { setup, copy: ['.env', 'local/*.pem'] } });
  const tasks = ['a', { taskId: 'b', dependsOn: ['a'] }, { taskId: 'c', dependsOn: ['b'] }];
  crew.play = planning(tasks, (turn) => {
    turn.sh('git add -f .env');
    if (turn.taskId === 'b') turn.write('package.json', '{"b":1}');
    return turn.deliver(turn.read('installed.json') + turn.read('local/key.pem'));
  });

  const { report } = await world.run();

  expect(world.files(report.branch)).toEqual(['.gitignore', 'README.md', 'a.txt', 'b.txt', 'c.txt', 'package.json']);
  expect(world.show(report.branch, 'c.txt')).toBe('{"b":1}not ignored');
  expect(readFileSync(join(world.dir, 'setups'), 'utf8').match(/developer-1/g)).toHaveLength(3);
});

test('a copied node_modules keeps the links of its programs, and none leads out of the worktree', async ({
  world,
  crew,
}) => {
  world.init({ '.gitignore': 'node_modules\n' });
  world.write('node_modules/tool/index.js', '');
  world.write('node_modules/tool/bin/tool', "#!/usr/bin/env node\nrequire('../');\n", { mode: 0o755 });
  world.write('node_modules/.bin/plain', '');
  world.write('../mine.txt', 'mine');
  symlinkSync('../tool/bin/tool', join(world.repo, 'node_modules/.bin/tool'));
  symlinkSync('../../mine.txt', join(world.repo, 'node_modules/relative'));
  symlinkSync(join(world.dir, 'mine.txt'), join(world.repo, 'node_modules/absolute'));
  world.configure({ checks: ['node_modules/.bin/tool'], workspace: { copy: ['node_modules'] } });
  crew.play = planning(['a'], (turn) => {
    const found = turn.read('node_modules/relative') + turn.read('node_modules/absolute');
    for (const link of ['relative', 'absolute']) turn.write(`node_modules/${link}`, 'spoiled');
    return turn.deliver(found);
  });

  const { report } = await world.run();

  expect(report.checks.status).toBe('green');
  expect([world.show(report.branch, 'a.txt'), world.read('../mine.txt')]).toEqual(['minemine', 'mine']);
});

test('a failing set-up is reported as that, and no worker is prompted', async ({ world, crew }) => {
  world.init();
  world.configure({ workspace: { setup: 'echo no registry; exit 7' } });
  crew.play = planning(['a']);

  const { task } = await world.run(1);

  expect(task('a').note).toMatch(/set-up failed.*exited with 7/);
  expect(crew.prompts({ taskId: 'a' })).toEqual([]);
});

test('hooks see the whole change, their refusal goes to the author, and their edits land', async ({ world, crew }) => {
  world.init();
  world.script(
    '.git/hooks/pre-commit',
    'git diff --cached | grep "^+DEBUG" && { echo remove the debug line; exit 1; }; true',
  );
  world.script('.git/hooks/commit-msg', 'echo "Change-Id: I123" >> "$1"');
  world.script('.git/hooks/post-checkout', 'exit 1');
  crew.play = planning(['a'], (turn) => {
    turn.write('a.txt', turn.attempt === 1 ? 'DEBUG\n' : 'ok\n');
    turn.sh('git add -A && git commit -qnm sneak');
    return turn.complete();
  });

  const { report } = await world.run();

  expect(crew.prompts({ attempt: 2 })[0].text).toContain('remove the debug line');
  expect(world.git('log', '-1', '--format=%(trailers:key=Change-Id)', report.branch)).toBe('Change-Id: I123');
});

test('landed commits are signed, and a signer that hangs becomes a question', async ({ world, crew }) => {
  world.init();
  world.configure({ limits: { commandMs: 3000 } });
  world.git('config', 'commit.gpgSign', 'true');
  world.git('config', 'gpg.program', world.script('../gpg', 'sleep 1000'));
  crew.play = planning(['a']);

  const { report } = await world.run(3);
  expect(report.waitingFor[0].summary).toContain('the signer did not answer');

  const signature = '-----BEGIN PGP SIGNATURE-----\\n\\nxx\\n-----END PGP SIGNATURE-----\\n';
  world.script('../gpg', `cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '${signature}'`);
  await world.cli(0, 'resume');
  expect(world.git('cat-file', 'commit', report.branch)).toContain('gpgsig');
});

test('a missing LFS filter is a warning', async ({ world, crew }) => {
  world.init({ '.gitattributes': '*.bin filter=lfs\n', 'big.bin': 'a pointer\n' });
  const filter = '[filter "lfs"]\nprocess = git-lfs filter-process\nsmudge = git-lfs smudge -- %f\nrequired = true\n';
  appendFileSync(join(world.env.HOME, '.gitconfig'), filter);
  crew.play = planning(['a'], (turn) => turn.deliver(turn.sh('touch big.bin; git status --short; cat big.bin')));

  const { report, stderr } = await world.run();

  expect(stderr).toContain('Git LFS is not installed');
  expect(world.show(report.branch, 'a.txt')).toBe('a pointer');
});

test('sixteen worktrees are made at once, each with its own port', async ({ world, crew }) => {
  world.init();
  world.env.PORT = '3001';
  world.env.SERVER_SECRET = 'ours-alone';
  world.configure({ limits: { parallelTasks: 16 } });
  const tasks = Array.from({ length: 16 }, (_, i) => `t${i}`);
  crew.play = planning(tasks, (turn) => until(() => crew.turns.length > 16).then(() => turn.deliver()));

  const { report } = await world.run();

  expect(world.files(report.branch)).toHaveLength(17);
  expect(new Set(['3001', ...crew.turns.map(({ env }) => env.PORT)]).size).toBe(18);
  expect(crew.turns[0].env.SERVER_SECRET).toBeUndefined();
});

const WAYS_TO_USE_GIT = {
  commits: 'git add -A && git commit -qm mine',
  'switches branch': 'git switch -qc mine && git add -A && git commit -qm mine',
  "branches from the user's older commit": 'git switch -qc mine main',
  'detaches HEAD': 'git checkout -q --detach',
  'amends and rebases': 'git add -A && git commit -qm one && git commit -q --amend -m two && git rebase -qf main',
  'makes a repository inside': 'git init -q inner && echo x > inner/x.txt',
  'leaves a stale lock': 'touch -t 200001010000 "$(git rev-parse --git-dir)/index.lock"',
};

test.for(Object.keys(WAYS_TO_USE_GIT))(
  'the work of an agent that %s lands, and undoes nothing',
  async (way, { world, crew }) => {
    world.init();
    crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
      turn.write(`early-${turn.taskId}.txt`, 'x\n');
      if (turn.taskId === 'b') turn.sh(WAYS_TO_USE_GIT[way]);
      return turn.deliver();
    });

    const { report } = await world.run();

    const inner = way.includes('inside') ? ['inner/x.txt'] : [];
    expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'b.txt', 'early-a.txt', 'early-b.txt', ...inner]);
    expect(world.git('rev-list', '--count', `main..${report.branch}`)).toBe('2');
  },
);

test('apply merges a branch that has moved on, and changes nothing where it would overwrite', async ({
  world,
  crew,
}) => {
  world.init({ 'a.txt': 'old\n', '.gitignore': 'ignored.txt\n' });
  crew.play = planning(['a'], (turn) => {
    turn.sh('echo theirs > ignored.txt; git add -f ignored.txt');
    return turn.deliver();
  });
  await world.run();
  world.commit({ 'later.txt': 'later\n' });
  world.git('config', 'merge.autoStash', 'true');
  const head = world.git('rev-parse', 'HEAD');

  for (const file of ['ignored.txt', 'a.txt']) {
    world.write(file, 'mine\n');
    expect((await world.cli(1, 'apply')).stderr).toContain(file);
    expect([world.read(file), world.git('rev-parse', 'HEAD')]).toEqual(['mine\n', head]);
    rmSync(join(world.repo, 'ignored.txt'), { force: true });
  }
  world.commit();
  expect((await world.cli(1, 'apply')).stderr).toContain('conflicts with it in a.txt');
  expect(existsSync(join(world.repo, '.git/MERGE_HEAD'))).toBe(false);

  world.git('reset', '-q', '--hard', head);
  expect((await world.cli(0, 'apply', '--json')).report.how).toBe('merge');
  expect([world.read('a.txt'), world.read('later.txt')]).toEqual(['ok\n', 'later\n']);
  expect((await world.cli(0, 'apply')).stdout).toContain('already has everything');
});
