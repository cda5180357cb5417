// Writes test/fixtures/linked-worktrees: runs that release 0.1.0 began, whose worktrees are linked to the repository.
// Build that release, then: RELEASE_MAIN=/its/dist/cli/main.js npm run record -- linked-worktrees
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { pack } from '../helpers/archive.ts';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

const FILES = { '.gitignore': '*.log\n', 'deep/kept.txt': 'kept\n' };

const commit = (file) => `echo committed > ${file} && git add ${file} && git commit -qm "Add ${file}"`;

/** What each task's author has done when the run is interrupted. */
const UNFINISHED = {
  unsaved: 'echo draft > unsaved.txt && echo forced > forced.log && git add -f forced.log && rm obsolete.txt',
  commits: `${commit('commits.txt')} && echo draft > commits-draft.txt`,
  merging: [
    `git switch -qc side && ${commit('side.txt')} && echo theirs > both.txt && git commit -qam "Change both on the side"`,
    'git switch -q - && echo ours > both.txt && git commit -qam "Change both" && ! git merge side',
  ].join(' && '),
  submodule: 'echo draft > submodule.txt && echo edited > vendor/lib/lib.txt',
  pruned: `${commit('pruned.txt')} && echo draft > pruned-draft.txt`,
  deleted: commit('deleted.txt'),
};

function useRelease(world) {
  expect(process.env.RELEASE_MAIN, 'RELEASE_MAIN must name dist/cli/main.js of release 0.1.0').toBeTruthy();
  world.main = process.env.RELEASE_MAIN;
}

function addSubmodule(world) {
  const main = world.repo;
  world.repo = join(world.dir, 'library');
  world.init({ 'lib.txt': 'lib\n' });
  world.repo = main;
  world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', '../library', 'vendor/lib');
  world.commit();
}

/** Starts a run, and interrupts it once each author has done its part. Gives the authors' turns by task. */
async function interrupt(world, how, parts) {
  const turns = {};
  world.crew.play = planning(Object.keys(parts), async (turn) => {
    await parts[turn.taskId](turn);
    turns[turn.taskId] = turn;
    return turn.cancelled;
  });
  const owner = world.launch();
  await until(() => world.crew.errors.length > 0 || Object.keys(turns).length === Object.keys(parts).length);
  expect(world.crew.errors).toEqual([]);
  if (how === 'killed') owner.kill('SIGKILL');
  else await world.cli(0, 'stop');
  await owner.ended;
  return turns;
}

const save = (world, name) => pack(world, `test/fixtures/linked-worktrees/${name}.tar.gz`);

test.for(['stopped', 'killed'])('worktrees, %s', async (how, { world }) => {
  useRelease(world);
  world.init({ ...FILES, 'obsolete.txt': 'old\n', 'both.txt': 'base\n' });
  addSubmodule(world);
  world.configure({ limits: { parallelTasks: 6 } });
  const parts = Object.entries(UNFINISHED).map(([taskId, command]) => [taskId, (turn) => turn.sh(command)]);
  const { pruned, deleted } = await interrupt(world, how, Object.fromEntries(parts));
  rmSync(pruned.sh('git rev-parse --absolute-git-dir'), { recursive: true });
  rmSync(deleted.cwd, { recursive: true });
  save(world, `worktrees-${how}`);
});

test.for(['stopped', 'killed'])('a shared folder, %s', async (how, { world }) => {
  useRelease(world);
  world.init(FILES);
  world.configure({ workspace: { mode: 'shared' } });
  async function draft(turn) {
    await turn.must('lock_file', { filePath: `${turn.taskId}-draft.txt` });
    turn.write(`${turn.taskId}-draft.txt`, 'draft\n');
  }
  await interrupt(world, how, { a: draft, b: draft });
  save(world, `shared-${how}`);
});

test("the idle lead's worktree is on a task's branch", async ({ world, crew }) => {
  useRelease(world);
  world.init(FILES);
  const draft = (turn) => turn.write(`${turn.taskId}-draft.txt`, 'draft\n');
  const { a } = await interrupt(world, 'killed', { a: draft, b: draft });
  const [lead] = crew.prompts({ role: 'lead' });
  lead.sh(`git switch -q --ignore-other-worktrees ${a.sh('git branch --show-current')}`);
  save(world, 'branch-held');
});

test('a sparse checkout with a split index', async ({ world }) => {
  useRelease(world);
  world.init({ ...FILES, 'app/index.txt': 'app\n' });
  world.git('sparse-checkout', 'set', 'app');
  world.git('config', 'core.splitIndex', 'true');
  await interrupt(world, 'killed', { a: (turn) => turn.sh('test ! -e deep && echo draft > a-draft.txt') });
  save(world, 'sparse');
});

test('a finished run', async ({ world, crew }) => {
  useRelease(world);
  world.init(FILES);
  addSubmodule(world);
  world.configure({ checks: ['test -f vendor/lib/lib.txt'] });
  crew.play = planning(['a', 'b']);
  await world.run();
  save(world, 'finished');
});
