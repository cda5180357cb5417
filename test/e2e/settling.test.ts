import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { buildCandidate } from '../../src/git/candidate.ts';
import { Processes } from '../../src/processes/processes.ts';
import { planning, until } from '../helpers/crew.ts';
import { alive, test } from '../helpers/world.ts';

// Code settles the conflicts that need no judgement, and leaves all others to the author.

const KEPT = 'kept the additions of both sides';
const adding = (file, text) => (world) => world.write(file, world.read(file) + text);
const entry = (id) => adding('NEWS.md', `- ${id}\n`);

/** Commits each change on a branch from main. The first has landed, and the candidate is built from the others. */
function branches(world, changes, run = async (_job) => false) {
  const [head, ...commits] = changes.map((change) => {
    world.git('checkout', '-q', '--detach', 'main');
    change(world);
    world.commit();
    return world.git('rev-parse', 'HEAD');
  });
  world.git('checkout', '-q', 'main');
  const project = { root: world.repo, subdir: '', gitDir: join(world.repo, '.git') };
  const queue = commits.map((commit, i) => ({ taskId: `t${i + 1}`, commit }));
  const signing = { processes: new Processes(join(world.dir, 'processes')), limitMs: 1000 };
  const managers = { run, scratchDir: join(world.dir, 'scratch'), checkoutName: 'repo' };
  return () => buildCandidate(project, head, queue, signing, managers);
}

test('a batch is settled in order, and the same inputs give the same tree', async ({ world }) => {
  world.init({ 'NEWS.md': '- old\n' });
  const build = branches(world, ['a', 'b', 'c'].map(entry));
  const first = await build();
  world.git('config', 'merge.conflictStyle', 'zdiff3');
  world.git('config', 'diff.interHunkContext', '5');
  const trees = [first, await build()].map(({ merged }) => world.git('rev-parse', `${merged[1].commit}^{tree}`));
  expect(first.merged.map(({ settled }) => settled)).toEqual(Array(2).fill([{ path: 'NEWS.md', how: KEPT }]));
  expect(world.show(trees[0], 'NEWS.md')).toBe('- old\n- a\n- b\n- c');
  expect(trees[1]).toBe(trees[0]);
  expect(world.git('status', '--porcelain', '--ignored')).toBe('');
});

test('a file keeps its mode, under any name', async ({ world }) => {
  const file = 'a dir/:*é.sh';
  world.init();
  world.script(file, 'old');
  world.commit();
  const { merged } = await branches(world, [adding(file, 'one\n'), adding(file, 'two\n')])();
  expect(world.git('ls-tree', merged[0].commit, 'a dir/')).toMatch(/^100755/);
  expect(world.show(merged[0].commit, file)).toBe('#!/bin/sh\nold\none\ntwo');
});

const link = (target) => (world) => {
  rmSync(join(world.repo, 'link'));
  symlinkSync(target, join(world.repo, 'link'));
};
const moved = (to, text) => (world) => world.git('mv', 'list', to) || adding(to, text)(world);
const both = (file) => [adding(file, 'a\n'), adding(file, 'b\n')];
const LEFT = {
  'two changes of a line': ['a', 'b'].map((text) => (world) => world.write('list', text)),
  'a file that both add': ['a\n', 'b\n'].map((text) => (world) => world.write('new', text)),
  'a change of a deleted file': [(world) => world.git('rm', 'list'), adding('list', 'b\n')],
  'two renames': [moved('one', ''), moved('two', '')],
  'additions to a renamed file': [moved('one', 'a\n'), adding('list', 'b\n')],
  'a link': [link('a'), link('b')],
  'a binary file': both('binary'),
  'a large file': both('large'),
  'JSON that is nested too deeply': ['1', '2'].map(
    (text) => (world) => world.write('deep.json', '['.repeat(1e5) + text),
  ),
  'an unknown lockfile': both('Gemfile.lock'),
  'a lockfile whose package manager fails': both('Cargo.lock'),
};

test.for(Object.keys(LEFT))('nothing of a task is settled if it has %s', async (name, { world }) => {
  const list = '1\n2\n3\n4\n5\n6\n';
  const large = 'line\n'.repeat(220_000);
  world.init({
    'NEWS.md': '- old\n',
    list,
    large,
    'deep.json': '[]',
    binary: '\0\n',
    'Gemfile.lock': 'z\n',
    'Cargo.lock': 'z\n',
  });
  symlinkSync('list', join(world.repo, 'link'));
  world.commit();
  const changes = LEFT[name].map((change, i) => () => [change(world), entry(i)(world)]);
  expect(await branches(world, changes)()).toEqual({
    merged: [],
    conflicts: [{ taskId: 't1', files: expect.arrayContaining(['NEWS.md']) }],
  });
});

const ATTRIBUTES = {
  '-merge': undefined,
  binary: undefined,
  'merge=refuses': undefined,
  'merge=union': '- old\n- a\n- b',
  'merge=script': 'by the script',
};

test.for(Object.keys(ATTRIBUTES))("the attribute %s counts as the run's branch has it", async (name, { world }) => {
  world.init({ 'docs/NEWS.md': '- old\n', 'driver.sh': 'echo by the script > "$1"\n' });
  world.git('config', 'merge.refuses.driver', 'false');
  world.git('config', 'merge.script.driver', 'sh driver.sh %A');
  const landed = () => [world.write('docs/.gitattributes', `*.md ${name}\n`), adding('docs/NEWS.md', '- a\n')(world)];
  const [merged] = (await branches(world, [landed, adding('docs/NEWS.md', '- b\n')])()).merged;
  expect(merged && world.show(merged.commit, 'docs/NEWS.md')).toBe(ATTRIBUTES[name]);
  expect(merged?.settled).toBeUndefined();
});

test("attributes that are only in the user's checkout don't count", async ({ world }) => {
  world.init({ 'NEWS.md': '- old\n' });
  const build = branches(world, ['a', 'b'].map(entry));
  world.commit({ '.gitattributes': '* -merge\n' });
  expect((await build()).merged[0].settled).toHaveLength(1);
});

/** The tasks start from one commit, and each makes its change in its first attempt. */
function together(crew, ids, change, resolve?) {
  crew.play = planning(ids, async (turn) => {
    await until(() => crew.prompts({ attempt: 1 }).length === ids.length);
    (turn.attempt === 1 ? change : resolve)(turn);
    return turn.complete();
  });
}

test('tasks that add to the same files all land at their first attempt', async ({ world, crew }) => {
  world.init({ 'NEWS.md': '- old\n', 'names.json': '{\n  "a": 0\n}\n' });
  const ids = ['b', 'c', 'd'];
  together(crew, ids, (turn) => {
    turn.write('NEWS.md', `- old\n- ${turn.taskId}\n`);
    turn.write('names.json', `{\n  "a": 0,\n  "${turn.taskId}": 1\n}\n`);
  });
  const { report, task } = await world.run();
  expect(ids.map((id) => task(id).attempts)).toEqual([1, 1, 1]);
  expect(world.show(report.branch, 'NEWS.md').split('\n').sort()).toEqual(['- b', '- c', '- d', '- old']);
  expect(world.show(report.branch, 'names.json')).toBe('{\n  "a": 0,\n  "b": 1,\n  "c": 1,\n  "d": 1\n}');
});

test('the author gets the conflict if the settled work is red', async ({ world, crew }) => {
  world.init({ 'NEWS.md': '- old\n' });
  world.configure({ checks: ['test $(wc -l < NEWS.md) -lt 3'] });
  const seen = [];
  together(
    crew,
    ['a', 'b'],
    (turn) => turn.write('NEWS.md', `- old\n- ${turn.taskId}\n`),
    (turn) => [seen.push(turn.read('NEWS.md')), turn.write('NEWS.md', '- old\n- a and b\n')],
  );
  const { report } = await world.run();
  expect(seen).toEqual([expect.stringContaining('<<<<<<<')]);
  expect(world.show(report.branch, 'NEWS.md')).toBe('- old\n- a and b');
});

test('in a shared folder, additions to one file land once each', async ({ world, crew }) => {
  world.init({ 'NEWS.md': '- old\n' });
  world.configure({ workspace: { mode: 'shared' } });
  crew.play = planning(['a', 'b', { taskId: 'c', dependsOn: ['a', 'b'] }], async (turn) => {
    if (turn.taskId === 'c') return turn.deliver(turn.read('NEWS.md') + turn.sh('git status --short'));
    await until(() => turn.askToEdit('NEWS.md'));
    turn.write('NEWS.md', `${turn.read('NEWS.md')}- ${turn.taskId}\n`);
    return turn.complete();
  });
  const { report } = await world.run();
  const news = world.show(report.branch, 'NEWS.md');
  expect(news.split('\n').sort()).toEqual(['- a', '- b', '- old']);
  expect(world.show(report.branch, 'c.txt')).toBe(news);
});

const MANAGERS = { 'is missing': undefined, fails: 'exit 1', hangs: 'exec sleep 600' };

test.for(Object.keys(MANAGERS))(
  'the author gets the conflict if the package manager %s',
  async (how, { world, crew }) => {
    world.init({ 'Cargo.lock': 'old\n' });
    world.configure({ limits: { commandMs: 3000 } });
    const note = join(world.dir, 'ran');
    const script = `#!/bin/sh\necho $$ "$PWD" > ${note}\n${MANAGERS[how]}\n`;
    if (MANAGERS[how]) writeFileSync(join(world.env.PATH, 'cargo'), script, { mode: 0o755 });
    const seen = [];
    together(
      crew,
      ['a', 'b'],
      (turn) => turn.write('Cargo.lock', `old\n${turn.taskId}\n`),
      (turn) => [seen.push(turn.read('Cargo.lock')), turn.write('Cargo.lock', 'mended\n')],
    );
    const { report } = await world.run();
    expect(seen).toEqual([expect.stringContaining('<<<<<<<')]);
    expect(readdirSync(join(world.env.FLIGHTDECK_STATE_DIR, 'runs', report.runId, 'lockfiles'))).toEqual([]);
    if (!MANAGERS[how]) return;
    const [pid, cwd] = readFileSync(note, 'utf8').trim().split(' ');
    expect([alive(Number(pid)), existsSync(cwd), cwd.startsWith(world.env.FLIGHTDECK_STATE_DIR)]).toEqual([
      false,
      false,
      true,
    ]);
  },
);

const cargoLock = (...pins) =>
  `version = 3\n${pins.map(([name, version]) => `\n[[package]]\nname = "${name}"\nversion = "${version}"\n`).join('')}`;
const WRITTEN = {
  'both pins': [cargoLock(['a', 1], ['b', 1]), true],
  'a pin too few': [cargoLock(['a', 1]), false],
  'a version that neither side had': [cargoLock(['a', 1], ['b', 1], ['c', 1]), false],
  'another format': [cargoLock(['a', 1], ['b', 1]).replace('version = 3', 'version = 4'), false],
};

test.for(Object.keys(WRITTEN))('a lockfile is taken only if it keeps to the sides: %s', async (name, { world }) => {
  const [text, isTaken] = WRITTEN[name];
  world.init({ 'Cargo.lock': cargoLock() });
  const changes = ['a', 'b'].map((name) => () => world.write('Cargo.lock', cargoLock([name, 1])));
  const run = async ({ cwd }) => writeFileSync(join(cwd, 'Cargo.lock'), text) ?? true;
  const { merged } = await branches(world, changes, run)();
  expect(merged.map(({ commit }) => `${world.show(commit, 'Cargo.lock')}\n`)).toEqual(isTaken ? [text] : []);
});
