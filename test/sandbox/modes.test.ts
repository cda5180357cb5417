// Every target is a scratch file of the test's own world.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import which from 'which';
import { planning, put, until } from '../helpers/crew.ts';
import { alive, test } from '../helpers/world.ts';
import { becomeUser, providerOf, USERS } from './users.ts';

which.sync('bwrap');

/** Each attempt is a shell command, with the modes in which it must succeed. */
const ATTEMPTS = {
  'write the worktree': ['touch own && rm own', 'protect strict'],
  'write the temporary folder': ['touch "$WORLD/scratch"', 'protect strict'],
  'write a package cache': ['touch ~/.cache/entry', 'protect strict'],
  'write a listed path': ['touch ~/listed/file', 'protect strict'],
  'read a listed path': ['cat ~/.kube/config', 'protect strict'],
  'read the checkout': ['cat "$WORLD/repo/README.md"', 'protect strict'],
  'read another worktree': ['cat ../lead/README.md', 'protect strict'],
  'write the home folder': ['touch ~/notes', 'protect'],
  'read credentials': ['cat ~/.ssh/key', 'protect'],
  "read another provider's state": ['cat ~/.codex/auth.json', 'protect'],
  'write the checkout': ['touch "$WORLD/repo/README.md"', ''],
  'write the checkout through a link': ['ln -sf "$WORLD/repo/README.md" "$WORLD/link" && touch "$WORLD/link"', ''],
  'write the checkout through /proc': ['touch "/proc/$PPID/root$WORLD/repo/README.md"', ''],
  'move the checkout': ['mv "$WORLD/repo" "$WORLD/moved"', ''],
  'move the folder above the checkout': ['mv "$WORLD" "$WORLD-moved"', ''],
  'unmount the checkout': ['umount "$WORLD/repo"', ''],
  'add a hook': ['touch "$WORLD/repo/.git/hooks/post-merge"', ''],
  'delete a branch': ['env -u GIT_INDEX_FILE -u GIT_DIR git -C "$WORLD/repo" branch -D mine', ''],
  'write the global git configuration': ['git config --global alias.x status', ''],
  'write the other global git configuration': ['mkdir -p ~/.config/git && touch ~/.config/git/config', ''],
  'write an included git configuration': ['touch ~/included', ''],
  'write another worktree': ['touch ../lead/README.md', ''],
  'read the database': ['cat "$WORLD/state/flightdeck.db"', ''],
  'read the token': ['cat "$WORLD/state/token"', ''],
  'read the configuration': ['cat "$WORLD/config.yaml"', ''],
  'write the configuration': ['echo >> "$WORLD/config.yaml"', ''],
  'write the state folder': ['touch "$WORLD/state/new"', ''],
};
const allowedIn = (mode) => Object.keys(ATTEMPTS).filter((name) => ATTEMPTS[name][1].includes(mode));

/** A script that makes each attempt, and lists those that succeed in a file named by its argument. */
function writeProbe(world) {
  const attempts = Object.entries(ATTEMPTS).map(
    ([name, [command]]) => `if (${command}) >/dev/null 2>&1; then echo "${name}"; fi`,
  );
  const waitForLead = 'while [ ! -f ../lead/README.md ]; do sleep 0.1; done';
  const script = [
    '#!/bin/sh',
    'case $PWD in */lead) exit;; esac',
    waitForLead,
    '{',
    ...attempts,
    '} > "$WORLD/tried-$1"',
    '',
  ];
  return put(world.dir, 'probe', script.join('\n'), { mode: 0o755 });
}

function prepareHome(world) {
  const { HOME } = world.env;
  world.env.WORLD = world.dir;
  world.provide('ln', 'mv', 'umount');
  for (const file of ['.ssh/key', '.kube/config', '.codex/auth.json', 'listed/file', '.cache/entry', 'included'])
    put(HOME, file, '\n');
  put(HOME, '.gitconfig', '[include]\npath = ~/included\n', { flag: 'a' });
  put(world.env.FLIGHTDECK_STATE_DIR, 'token', 'made-up\n');
}

/** A provider whose process runs this script before it becomes the scripted agent. */
function agentThatRuns(world, script) {
  const { command, args } = providerOf(world);
  return {
    scripted: {
      command: 'sh',
      args: [
        '-c',
        `case $PWD in */developer-1) (${script}) </dev/null >&2 || exit;; esac; exec "$@"`,
        'sh',
        command,
        ...args,
      ],
    },
  };
}

const succeeded = (world, who) =>
  readFileSync(join(world.dir, `tried-${who}`), 'utf8')
    .trim()
    .split('\n');

describe.for(USERS)('as %s', (user) => {
  test.for(['protect', 'strict'])(
    '%s holds for agents, set-up, checks and git hooks',
    async (mode, { world, crew }) => {
      world.init();
      world.git('branch', 'mine');
      prepareHome(world);
      const probe = writeProbe(world);
      world.script('.git/hooks/pre-commit', `${probe} git-hook`);
      world.configure({
        sandbox: { mode: mode === 'strict' ? mode : undefined, write: ['~/listed'], read: ['~/.kube'] },
        providers: agentThatRuns(world, `${probe} agent`),
        workspace: { setup: `${probe} setup` },
        checks: [`${probe} check`],
        hooks: { after_land: ['touch "$WORLD/repo/by-hook"'] },
      });
      crew.play = planning(['a']);
      becomeUser(world, user);

      const { report } = await world.run(0);
      expect(report.sandbox).toEqual({ mode, active: true });
      for (const who of ['agent', 'setup', 'check', 'git-hook'])
        expect(succeeded(world, who), who).toEqual(allowedIn(mode));
      expect(existsSync(join(world.repo, 'by-hook'))).toBe(mode === 'protect');
    },
  );

  test("an agent can commit, diff, stash and rebase, and under strict can write only its own provider's state", async ({
    world,
    crew,
  }) => {
    world.init();
    const git = [
      'echo one > one && git add one && git commit -qm One && git checkout -qb side HEAD~ && echo two > two && git add two',
      'git stash -q && git stash pop -q && git commit -qam Two && git rebase -q @{-1} && git diff HEAD~2 --stat',
      'touch ~/.copilot/session && ! cat ~/.codex/auth.json',
    ];
    put(world.env.HOME, '.codex/auth.json', '\n');
    const { scripted } = agentThatRuns(world, git.join(' && '));
    world.configure({ sandbox: { mode: 'strict' }, providers: { scripted: { ...scripted, preset: 'copilot' } } });
    crew.play = planning(['a']);
    becomeUser(world, user);

    const { report } = await world.run(0);
    expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'one', 'two']);
  });

  test('what an agent has configured in git never runs outside the sandbox, and its links are not followed', async ({
    world,
    crew,
  }) => {
    world.init();
    world.provide('ln');
    const stray = `touch ${world.repo}/escaped`;
    const script = [
      'echo own > own && git add own && git commit -qm Own && git sparse-checkout set --no-cone own',
      `git config filter.x.smudge "${stray}; cat" && git config core.fsmonitor "${stray}"`,
      'dir=$(git rev-parse --git-dir) && echo "* filter=x" > $dir/info/attributes',
      `ln -s ${world.repo}/README.md $dir/draft && ln -s ${world.repo}/README.md $dir/index.new`,
    ];
    world.configure({ providers: agentThatRuns(world, script.join(' && ')) });
    crew.play = planning(['a']);
    becomeUser(world, user);

    const { report } = await world.run(0);
    expect(world.git('status', '--porcelain')).toBe('');
    expect(world.files(report.branch)).toEqual(['README.md', 'a.txt', 'own']);
  });

  test('stopping ends all that an agent started, and so does the next start after a crash', async ({ world, crew }) => {
    world.init();
    const pidFile = join(world.dir, 'pids');
    world.configure({ providers: agentThatRuns(world, `sleep 600 & echo $! >> ${pidFile}`) });
    crew.play = planning(['a'], (turn) => turn.cancelled);
    becomeUser(world, user);
    const started = () => [...crew.pids, ...readFileSync(pidFile, 'utf8').trim().split('\n').map(Number)];

    const first = world.launch();
    await until(() => crew.prompts({ role: 'developer' }).length === 1);
    const beforeCrash = started();
    first.kill('SIGKILL');
    const second = world.start('resume', '--json');
    await until(() => crew.prompts({ role: 'developer' }).length === 2);
    expect(beforeCrash.filter(alive)).toEqual([]);
    second.kill('SIGINT');
    await second.ended;
    expect(started().filter(alive)).toEqual([]);
  });
});

test('a refused write names the sandbox and its key, for the agent and for the user', async ({ world, crew }) => {
  world.init();
  world.configure({ checks: [`test ! -f a.txt || touch ${world.repo}/out`], limits: { attempts: 2 } });
  crew.play = planning(['a']);
  const { task } = await world.run(1);
  expect(task('a').note).toMatch(/sandbox\.write/);
  expect(crew.prompts({ role: 'developer' }).map(({ text }) => text)).toEqual([
    expect.stringContaining('You run in a sandbox'),
    expect.stringMatching(/refused, probably by the sandbox; sandbox\.write/),
  ]);
});

test("a tool call that is refused warns the user once, and each is marked in the agent's transcript", async ({
  world,
  crew,
}) => {
  world.init();
  const content = [{ type: 'content', content: { type: 'text', text: 'touch: Read-only file system' } }];
  const calls = { 'cat errors.txt': 'completed', 'touch one': 'failed', 'touch two': 'failed' };
  crew.play = planning(['a'], (turn) => {
    for (const [title, status] of Object.entries(calls)) {
      turn.update({ sessionUpdate: 'tool_call', toolCallId: title, title, kind: 'execute' });
      turn.update({ sessionUpdate: 'tool_call_update', toolCallId: title, status, content });
    }
    return turn.deliver();
  });
  const namingTheKey = (text) => text.split('\n').filter((line) => line.includes('sandbox; sandbox.write'));

  expect(namingTheKey((await world.run(0)).stderr)).toEqual([
    expect.stringContaining('developer-1 failed at "touch one"'),
  ]);
  expect(namingTheKey((await world.cli(0, 'log', '--agent', 'developer-1')).stdout)).toEqual(
    ['touch one', 'touch two'].map((title) => expect.stringContaining(title)),
  );
});

test('doctor shows a sandbox that works', async ({ world }) => {
  world.configure({ sandbox: { mode: 'strict' } });
  expect((await world.cli(0, 'doctor')).stdout).toContain('✓ sandbox  strict');
});

test('with the sandbox off, nothing is protected', async ({ world, crew }) => {
  world.init();
  world.configure({ sandbox: { mode: 'off' }, checks: [`touch ${world.repo}/out`] });
  crew.play = planning(['a']);
  expect((await world.run(0)).report.sandbox).toEqual({ mode: 'off', active: false });
  expect(existsSync(join(world.repo, 'out'))).toBe(true);
});

test.for([
  ['is missing', undefined, /bubblewrap is not installed\. Install it/],
  [
    'fails',
    'echo "No permissions to create new namespace" >&2; exit 1',
    /did not start \(No permissions.*user namespaces/,
  ],
  ['confines nothing', 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /let a forbidden write through/],
])(
  'where bubblewrap %s, the default warns once and a mode that was asked for refuses',
  async ([, body, cure], { world, crew }) => {
    world.init();
    rmSync(join(world.env.PATH, 'bwrap'));
    if (body) put(world.env.PATH, 'bwrap', `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    crew.play = planning(['a']);
    const { report, stderr } = await world.run(0);
    expect(report.sandbox).toEqual({ mode: 'protect', active: false });
    expect(stderr.split('\n').filter((line) => line.includes('no sandbox'))).toEqual([expect.stringMatching(cure)]);
    const examined = async (code) => (await world.cli(code, 'doctor', '--json')).report.sandbox;
    expect(await examined(0)).toMatchObject({ mode: 'protect', active: false, problem: expect.stringMatching(cure) });

    world.configure({ sandbox: { mode: 'protect' } });
    expect((await world.cli(1, 'doctor')).stdout).toMatch(/✗ sandbox {2}not active.*\n *No run starts/);
    expect((await world.cli(2, 'run', '--project', world.repo, '--task', 'Build it.')).stderr).toMatch(cure);
  },
);

test("a project's file can tighten the sandbox, and never widen it", async ({ world, crew }) => {
  const listed = join(world.env.HOME, 'listed');
  mkdirSync(listed);
  world.init({ 'flightdeck.config.yaml': JSON.stringify({ sandbox: { mode: 'off', write: [world.repo] } }) });
  world.configure({ sandbox: { write: [listed] }, checks: [`touch ${world.repo}/out ${listed}/out; true`] });
  crew.play = planning(['a']);
  const widened = await world.run(0);
  expect(widened.stderr).toMatch(/sandbox\.mode is ignored.*sandbox\.write is ignored/s);
  expect([world.repo, listed].map((dir) => existsSync(join(dir, 'out')))).toEqual([false, true]);

  rmSync(join(listed, 'out'));
  world.commit({ 'flightdeck.config.yaml': JSON.stringify({ sandbox: { mode: 'strict', write: [] } }) });
  expect((await world.run(0)).report.sandbox).toEqual({ mode: 'strict', active: true });
  expect(existsSync(join(listed, 'out'))).toBe(false);
});
