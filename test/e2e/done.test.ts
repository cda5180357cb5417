import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

// Done means that the task's change is on the branch, and nothing is there that shouldn't be.

const IN_ORDER = ['a', { taskId: 'b', dependsOn: ['a'] }];
const REVIEWED = { review: { reviewers: ['code-reviewer'] } };
const approve = (turn) => turn.must('submit_review', { verdict: 'approve' });
const secondPrompt = (crew) => crew.prompts({ role: 'developer', attempt: 2 })[0].text;

/** Two tasks write one file. The loser hands in once the winner has landed, and `resolve` plays its later attempts. */
function collide(world, file, resolve, later?) {
  const hasLanded = (turn) => world.git('log', '--format=%B', `flightdeck/${turn.runId}/main`).includes('Task: winner');
  async function work(turn) {
    if (turn.role === 'code-reviewer') return approve(turn);
    if (turn.attempt > 1) return resolve(turn);
    if (turn.taskId === 'loser') await until(() => hasLanded(turn));
    turn.write(file, `${turn.taskId}\n`);
    return turn.complete();
  }
  world.crew.play = planning(['winner', 'loser'], work, later);
}

const giveIn = (turn) => turn.write('title', 'winner\n') ?? turn.complete({ summary: 'Theirs is fine.' });

test("a change dropped in a conflict is put to the reviewer, with the author's reason", async ({ world, crew }) => {
  world.init({ title: 'none\n' });
  world.configure(REVIEWED);
  collide(world, 'title', giveIn);
  const { task } = await world.run();
  const { text } = crew.prompts({ role: 'code-reviewer', taskId: 'loser', attempt: 2 })[0];
  expect(text).toMatch(/Theirs is fine[\s\S]*The work is empty[\s\S]*also changed title/);
  expect(task('loser')).toMatchObject({ status: 'done', commit: null });
});

test('with no reviewer, a dropped change needs the word of the lead, or else of a person', async ({ world }) => {
  world.init({ title: 'none\n' });
  collide(world, 'title', giveIn);
  const { report, task } = await world.run(3);
  expect(task('loser').status).toBe('awaiting_approval');
  expect(report.waitingFor[0].summary).toContain('Theirs is fine.');

  const accept = (turn) => turn.tool('command', { name: 'accept_no_change', args: { taskId: 'loser' } });
  collide(world, 'title', giveIn, accept);
  expect((await world.run()).task('loser')).toMatchObject({ status: 'done', attempts: 2 });
});

test('a file that is dropped from a change in a conflict is named to the user and the reviewer', async ({
  world,
  crew,
}) => {
  world.init({ title: 'none\n' });
  world.configure(REVIEWED);
  collide(world, 'title', (turn) => turn.write('rest', '') ?? giveIn(turn));
  const { stderr } = await world.run();
  expect(stderr).toContain('loser no longer changes title');
  expect(crew.prompts({ role: 'code-reviewer', taskId: 'loser', attempt: 2 })[0].text).toContain('also changed title');
});

test('a task that needs no change ends once the lead has heard why, unless the lead objects', async ({
  world,
  crew,
}) => {
  world.init();
  const work = (turn) => (turn.attempt > 1 ? turn.deliver() : turn.complete({ summary: `${turn.taskId} is there.` }));
  const object = (turn) =>
    turn.text.includes('# Task b was') && turn.must('retry_task', { taskId: 'b', instructions: 'It is not.' });
  crew.play = planning(IN_ORDER, work, object);
  const { task, report } = await world.run();
  const question = crew.turns.findIndex(({ role, text }) => role === 'lead' && text.includes('a is there.'));
  expect(crew.turns.findIndex(({ taskId }) => taskId === 'b')).toBe(question + 1);
  expect([task('a').note, task('b').attempts]).toEqual(['no changes', 2]);
  expect(secondPrompt(crew)).toContain('It is not.');
  expect(world.files(report.branch)).toContain('b.txt');
});

const WAYS_TO_LEAVE_WORK = {
  'a stash': 'git add half && git stash -q',
  'a stash of new files': 'git stash -qu',
  'another branch': 'git switch -qc side && git add half && git commit -qm Half && git switch -q -',
  'a detached HEAD': 'git switch -q --detach && git add half && git commit -qm Half && git switch -q -',
};

test.for(Object.keys(WAYS_TO_LEAVE_WORK))(
  'work left in %s is kept, and its author is asked once',
  async (way, { world, crew }) => {
    world.init();
    crew.play = planning(['a'], (turn) => {
      if (turn.attempt === 1) turn.write('half', 'precious\n') ?? turn.sh(WAYS_TO_LEAVE_WORK[way]);
      return turn.deliver();
    });
    const { task } = await world.run();
    await world.cli(0, 'clean');
    const [, branch] = /kept on the branch (\S+), changes half\./.exec(secondPrompt(crew));
    expect(world.git('log', '--format=%h', '-Sprecious', '--root', branch)).not.toBe('');
    expect([task('a').attempts, world.git('stash', 'list')]).toEqual([2, '']);
  },
);

test('a stash that was applied again costs no attempt', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    turn.sh('echo more >> README.md && git stash -q && git stash apply -q');
    return turn.deliver();
  });
  expect((await world.run()).task('a').attempts).toBe(1);
});

test('tasks that are taken off the branch during a run land again, as the same commits', async ({ world, crew }) => {
  world.init();
  let tip = '';
  const work = (turn) => turn.write('both', turn.taskId) ?? turn.deliver();
  crew.play = planning(IN_ORDER, work, (turn) => {
    if (tip) return;
    tip = world.git('rev-parse', `flightdeck/${turn.runId}/main`);
    world.git('branch', '-f', `flightdeck/${turn.runId}/main`, 'main');
  });
  const { report, stderr } = await world.run();
  expect(stderr).toContain('no longer holds a, b');
  expect([report.checks.status, report.head, world.git('rev-parse', report.branch)]).toEqual(['green', tip, tip]);
  expect(crew.prompts({ role: 'developer' })).toHaveLength(2);
});

test('a task that is taken off the branch of a finished run is not done, until resume lands it', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning(IN_ORDER);
  const { report, task } = await world.run();
  const statuses = async () => (await world.status()).tasks.map(({ status }) => status);
  world.git('branch', '-f', report.branch, task('a').commit);
  expect([(await world.status()).status, ...(await statuses())]).toEqual(['failed', 'done', 'failed']);
  await world.cli(0, 'resume', report.runId);
  expect(world.files(report.branch)).toContain('b.txt');

  world.commit({ 'later.txt': '' });
  world.git('rebase', '-q', 'main', report.branch);
  world.git('switch', '-q', 'main');
  expect(await statuses()).toEqual(['done', 'done']);
});

test('tasks stay done when their commits are reworded or squashed with no trailers', async ({ world, crew }) => {
  world.init();
  crew.play = planning(IN_ORDER);
  const { report } = await world.run();
  const statuses = async () => (await world.status()).tasks.map(({ status }) => status);
  world.commit({ 'later.txt': '' });
  world.git('rebase', '-q', '--exec', 'git commit -q --amend -m Reworded', 'main', report.branch);
  expect(await statuses()).toEqual(['done', 'done']);
  world.git('reset', '-q', '--hard', 'HEAD^');
  expect(await statuses()).toEqual(['done', 'failed']);

  world.git('reset', '-q', '--hard', report.head);
  world.git('reset', '-q', '--soft', report.base);
  world.commit();
  expect((await world.status()).head).toBe(world.git('rev-parse', 'HEAD'));
  expect(await statuses()).toEqual(['done', 'done']);
});

test('an approval with a criterion that is not met asks for changes', async ({ world, crew }) => {
  world.init();
  world.configure(REVIEWED);
  crew.play = planning([{ taskId: 'a', acceptance: ['It works', 'It is documented'] }], (turn) => {
    if (turn.role === 'developer') return turn.deliver(`${turn.attempt}`);
    const criteria = [1, 2].map((index) => ({ index, met: index <= turn.attempt }));
    return turn.must('submit_review', { verdict: 'approve', criteria });
  });
  expect((await world.run()).task('a').attempts).toBe(2);
  expect(secondPrompt(crew)).toContain('These criteria are not met:\n2. It is documented');
});

const SECRET = 'made-up-8c41f7d2a9b35e60';
const LEAKS = {
  'a copy': ['cp .env notes', 'is a copy of .env'],
  'a moved file': ['cp keys.json notes && rm keys.json', 'is a copy of keys.json'],
  'a whole file inside another': ['cat README.md keys.json > notes', 'holds a copy of keys.json'],
  'a value pasted into code': [`echo 'key = "${SECRET}"' > notes`, 'holds a secret from .env'],
  'a value from JSON, in a commit of its own': [
    `echo json-${SECRET.toUpperCase()} > notes && git add notes && git commit -qm Debug`,
    'holds a secret from keys.json',
  ],
};

test.for(Object.keys(LEAKS))('a copied secret does not land as %s', async (leak, { world, crew }) => {
  const [command, complaint] = LEAKS[leak];
  world.init({ '.gitignore': '.env\nkeys.json\n', '.env.example': 'DB_PASSWORD=public-default\n' });
  world.write('.env', `\uFEFFAPI_KEY=${SECRET}\r\nDB_PASSWORD=public-default\r\nHOST=db.example.com\r\n`);
  world.write('keys.json', `{ "client_secret": "json-${SECRET.toUpperCase()}" }`);
  world.configure({ workspace: { copy: ['.env', 'keys.json'] } });
  crew.play = planning(['a'], (turn) => {
    turn.sh(turn.attempt === 1 ? command : 'rm notes');
    return turn.deliver('Connect to db.example.com with public-default.\n');
  });
  const { report, task } = await world.run();
  expect(secondPrompt(crew)).toContain(`"notes" ${complaint}`);
  expect(task('a').attempts).toBe(2);
  expect(world.git('log', '-p', report.branch).toLowerCase()).not.toContain(SECRET);
});

test('a file too large for a forge is sent back, and is in no commit that lands', async ({ world, crew }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    if (turn.attempt === 1) turn.write('core.dump', '') ?? truncateSync(join(turn.cwd, 'core.dump'), 101 * 2 ** 20);
    else turn.sh('rm core.dump');
    return turn.deliver();
  });
  const { report } = await world.run();
  expect(secondPrompt(crew)).toContain('"core.dump" holds 101 MiB');
  expect(world.git('rev-list', '--objects', report.branch)).not.toContain('core.dump');
});

const HIDING_PLACES = {
  'a file that attributes call binary': ['data.lock', '*.lock -diff'],
  'markers of another length': ['long.txt', '*.txt conflict-marker-size=20'],
  'short markers': ['short.txt', '*.txt conflict-marker-size=3'],
  'a fixture': ['fixtures/sample.patch', ''],
};

test.for(Object.keys(HIDING_PLACES))('our conflict markers do not land: %s', async (place, { world }) => {
  const [file, attributes] = HIDING_PLACES[place];
  world.init({ [file]: 'none\n', '.gitattributes': attributes });
  world.configure({ limits: { attempts: 2 } });
  collide(world, file, (turn) => turn.complete());
  expect((await world.run(1)).task('loser').note).toContain(`conflict markers are left in ${file}`);
});

const DISGUISES = {
  indented: "sed -i 's/^/    /' title",
  'commented out': "sed -i '/^[<=>]/s,^,// ,' title",
  'respaced as a Markdown quotation': "sed -i '/^[<=]/d; s/>>>>>>>/> > > > > > >/' title",
};

test.for(Object.keys(DISGUISES))('our conflict markers do not land %s', async (how, { world }) => {
  world.init({ title: 'none\n' });
  world.configure({ limits: { attempts: 2 } });
  collide(world, 'title', (turn) => turn.sh(DISGUISES[how]) || turn.complete());
  expect((await world.run(1)).task('loser').note).toContain('conflict markers are left in title');
});

test('the line between the two sides of a conflict does not land either', async ({ world }) => {
  world.init({ title: 'none\n' });
  world.configure({ limits: { attempts: 2 } });
  collide(world, 'title', (turn) => turn.sh("sed -i '/^[<>]/d' title") || turn.complete());
  expect((await world.run(1)).task('loser').note).toContain('conflict markers are left in title');
});
