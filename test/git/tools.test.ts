import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { VERSIONS } from './install.ts';
import { applyAsMerge, runTwoTasks, useGit } from './runs.ts';

test.for(VERSIONS)('git %s: git-crypt files are plain to agents and land encrypted', async (version, { world }) => {
  useGit(world, version);
  world.provide('git-crypt');
  world.init();
  world.git('crypt', 'init');
  world.commit({ '.gitattributes': '*.secret filter=git-crypt diff=git-crypt\n', 'old.secret': 'plain\n' });
  world.configure({ checks: ['grep -q plain old.secret'] });

  const branch = await runTwoTasks(world, (turn) => {
    turn.write(`${turn.taskId}.secret`, turn.read('old.secret'));
    turn.sh(`echo ${turn.taskId} >> old.secret`);
  });

  for (const file of ['old.secret', 'a.secret', 'b.secret']) expect(world.show(branch, file)).toMatch(/^\0GITCRYPT\0/);
  await applyAsMerge(world);
  expect([world.read('old.secret'), world.read('b.secret')]).toEqual(['plain\na\nb\n', 'plain\na\n']);
});

test.for(VERSIONS)("git %s: new LFS files land with their objects in the user's store", async (version, { world }) => {
  useGit(world, version);
  world.provide('git-lfs');
  world.init();
  world.git('lfs', 'install');
  world.git('lfs', 'track', '*.bin');
  world.commit({ 'old.bin': 'large\n' });
  world.configure({ checks: ['grep -q large old.bin && ! grep -qs git-lfs *.bin'] });
  const stored = (content) => {
    const id = createHash('sha256').update(content).digest('hex');
    return world.read(`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`);
  };

  const branch = await runTwoTasks(world, (turn) => {
    // The agent's own git must find the user's objects too.
    turn.sh('rm old.bin && git checkout old.bin');
    turn.write(`${turn.taskId}.bin`, `draft of ${turn.taskId}\n`);
    turn.sh('git add --all && git commit --quiet --message Draft');
    turn.write(`${turn.taskId}.bin`, turn.read('old.bin') + turn.taskId);
  });

  expect(world.show(branch, 'a.bin')).toMatch(/^version https:\/\/git-lfs/);
  for (const content of ['large\na', 'large\nb', 'draft of a\n']) expect(stored(content)).toBe(content);
  await applyAsMerge(world);
  expect(world.read('b.bin')).toBe('large\nb');
});

test.for(VERSIONS)("git %s: commits land with the user's SSH signature", async (version, { world }) => {
  useGit(world, version);
  world.provide('ssh-keygen');
  world.init();
  const key = join(world.dir, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'test', '-f', key]);
  const signers = put(world.dir, 'signers', `test@example.com ${readFileSync(`${key}.pub`, 'utf8')}`);
  const settings = { 'gpg.format': 'ssh', 'gpg.ssh.allowedSignersFile': signers, 'user.signingKey': key };
  for (const setting of Object.entries({ ...settings, 'commit.gpgSign': 'true' })) world.git('config', ...setting);

  await runTwoTasks(world);
  await applyAsMerge(world);

  // Two tasks, the user's commit and the merge.
  expect(world.git('log', '--min-parents=1', '--format=%G?')).toBe('G\nG\nG\nG');
});

test.for(VERSIONS)('git %s: an identity from includeIf holds in the worktrees', async (version, { world }) => {
  useGit(world, version);
  const work = put(world.env.HOME, 'work.gitconfig', '[user]\nname = At Work\nemail = work@example.com\n');
  appendFileSync(join(world.env.HOME, '.gitconfig'), `[includeIf "gitdir:${world.repo}/"]\npath = ${work}\n`);
  world.init();

  const branch = await runTwoTasks(world, (turn) => turn.sh('git var GIT_AUTHOR_IDENT >> identity.txt'));

  expect(world.show(branch, 'identity.txt')).toMatch(/^At Work <work@example.com>/);
  expect(world.git('log', '-1', '--format=%ae %ce', branch)).toBe('work@example.com work@example.com');
});
