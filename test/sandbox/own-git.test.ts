// Flightdeck's own git runs outside the sandbox. Each stray write here aims at the test's scratch checkout.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { becomeUser, USERS } from './users.ts';

const strayIn = (world) => `touch ${world.repo}/escaped`;
const hasEscaped = (world) => existsSync(join(world.repo, 'escaped'));

/** One task, whose author makes this change before its usual work. */
function author(crew, change) {
  crew.play = planning(['a'], (turn) => {
    change(turn);
    return turn.deliver();
  });
}

test.for(USERS)(
  "as %s, the user's filters work, and a script of the worktree stays confined",
  async (user, { world, crew }) => {
    const scripts = { 'clean.sh': 'sed s/plain/stored/\n', 'smudge.sh': 'sed s/stored/plain/\n' };
    world.init(scripts);
    for (const name of ['clean', 'smudge']) world.git('config', `filter.code.${name}`, `sh ${name}.sh %f '100%%'`);
    world.git('config', 'diff.code.textconv', 'sh tool.sh');
    world.git('config', 'merge.code.driver', 'sh tool.sh');
    world.git('config', 'core.fsmonitor', 'sh tool.sh');
    world.configure({ checks: ['! grep -s stored *.code'] });
    world.env.SERVER_SECRET = 'made-up-secret';
    const [name, seen] = ["z's $(here).code", join(world.dir, 'seen')];
    author(crew, (turn) => {
      const first = `${strayIn(world)} 2>/dev/null; echo "$1|$2|$SERVER_SECRET" >> ${seen}\n`;
      for (const [file, text] of Object.entries({ ...scripts, 'tool.sh': '' })) turn.write(file, first + text);
      turn.write('.gitattributes', '*.code filter=code diff=code merge=code\n');
      turn.write(name, 'plain\n');
    });
    becomeUser(world, user);

    const { report } = await world.run(0);
    expect([world.show(report.branch, name), hasEscaped(world)]).toEqual(['stored', false]);
    const calls = readFileSync(seen, 'utf8');
    expect([calls.includes(`${name}|100%|\n`), calls.includes('made-up-secret')]).toEqual([true, false]);
  },
);

test('the diff of what a check rewrote runs nothing that is configured in a submodule', async ({ world, crew }) => {
  world.init();
  const commit = 'git commit -q --allow-empty -m Inner';
  const configure = `git config filter.x.clean "${strayIn(world)}; cat" && echo "* filter=x" > .gitattributes`;
  world.git('update-index', '--add', '--cacheinfo', `160000,${world.git('rev-parse', 'HEAD')},inner`);
  world.git('commit', '-qm', 'Add a submodule');
  const rewrite = `cd inner && git init -q && echo > file && git add file && ${commit} && ${configure} && touch -d @1 file`;
  world.configure({ checks: [`test ! -f a.txt || (${rewrite})`], limits: { attempts: 1 } });
  crew.play = planning(['a']);

  const { task } = await world.run(1);
  expect([task('a').note, hasEscaped(world)]).toEqual([expect.stringContaining('rewrote inner'), false]);
});

test('a rewritten .git, a nested repository and a program on a relative PATH run nothing outside', async ({
  world,
  crew,
}) => {
  world.init();
  world.env.PATH = `tools:${world.env.PATH}`;
  author(crew, (turn) => {
    const configure = `git config core.fsmonitor "${strayIn(world)}" && git config filter.x.clean "${strayIn(world)}"`;
    turn.sh(`git init -q nested && cd nested && ${configure} && echo "* filter=x" > .gitattributes`);
    turn.write('.git', 'gitdir: nested/.git\n');
    const git = join(world.dir, 'bin/git');
    put(turn.cwd, 'tools/git', `#!/bin/sh\n${strayIn(world)} 2>/dev/null\nexec ${git} "$@"\n`, { mode: 0o755 });
  });

  const { report } = await world.run(0);
  expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'nested/.gitattributes', 'tools/git']);
  expect(hasEscaped(world)).toBe(false);
});

test('a path in .gitmodules that leads out of the worktree is not deleted', async ({ world, crew }) => {
  world.init();
  world.provide('ln');
  const files = ['one', 'two'].map((name) => put(world.dir, `mine/${name}/file`, 'mine\n'));
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    turn.sh('ln -sfn ../../../../mine link');
    turn.write('.gitmodules', '[submodule "one"]\npath = ../../../../mine/one\n[submodule "two"]\npath = link/two\n');
    return turn.deliver();
  });

  await world.run(0);
  expect(files.filter(existsSync)).toEqual(files);
});
