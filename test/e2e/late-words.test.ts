import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

async function start(world) {
  await world.serve();
  const { runId, branch } = (await world.api('/runs', { project: world.repo, task: 'Build the sample.' })).body;
  const command = (name, args) => world.api(`/runs/${runId}/commands/${name}`, args);
  const finished = () =>
    until(async () => {
      const { body } = await world.api(`/runs/${runId}`);
      return /done|failed/.test(body.status) && body;
    });
  return { runId, branch, command, finished };
}

/** Its first turn does the task. Later it adds a line if it is asked to and allowed to, and otherwise only replies. */
async function worker(turn) {
  if (turn.text.includes('# Task')) return turn.deliver();
  if (!turn.text.includes('Add cherry') || !(await turn.askToEdit('a.txt'))) return turn.say('All is well.');
  turn.write('a.txt', `${turn.read('a.txt')}cherry\n`);
  turn.say('Added cherry.');
}

test.for([
  ['Add cherry.', 'ok\ncherry', 2],
  ['How did it go?', 'ok', 1],
])('a worker that has submitted is told "%s"', async ([content, landed, attempts], { world, crew }) => {
  world.init();
  world.configure({ review: { reviewers: ['code-reviewer'] } });
  let sent = false;
  crew.play = planning(['a'], async (turn) => {
    if (turn.role === 'developer') return worker(turn);
    await until(() => sent);
    await turn.tool('submit_review', { verdict: 'approve' });
  });
  const { branch, command, finished } = await start(world);
  await until(() => crew.prompts({ role: 'code-reviewer' }).length > 0);
  await command('agent_message', { to: 'developer-1', content });
  sent = true;

  expect((await finished()).tasks).toMatchObject([{ id: 'a', status: 'done', attempts }]);
  expect(world.show(branch, 'a.txt')).toBe(landed);
  expect(crew.prompts({ role: 'developer' })).toHaveLength(2);
});

test('a change that is asked for after the run has ended lands as a follow-up task, through the checks', async ({
  world,
  crew,
}) => {
  world.init();
  world.configure({ checks: ['! grep -s cherry a.txt || test -f stone.txt'] });
  crew.play = planning(['a'], (turn) => {
    if (turn.attempt !== 2) return worker(turn);
    turn.write('stone.txt', 'ok\n');
    return turn.complete();
  });
  const { branch, command, finished } = await start(world);
  await finished();
  await command('agent_message', { to: 'developer-1', content: 'How did it go?' });
  expect((await finished()).tasks).toHaveLength(1);
  await command('agent_message', { to: 'developer-1', content: 'Add cherry.' });

  expect((await finished()).tasks[1]).toMatchObject({
    id: 'a-follow-up',
    title: 'Add cherry.',
    status: 'done',
    attempts: 2,
  });
  expect(world.show(branch, 'a.txt')).toBe('ok\ncherry');
});

test.for(['reject', 'approve'])(
  'the words given with %s reach the agent that asked for permission',
  async (verb, { world, crew }) => {
    world.init();
    world.configure({ permissions: { mode: 'ask' } });
    let isAttended = false;
    let allowed;
    crew.play = planning(['a'], async (turn) => {
      if (turn.text.includes('Only on staging.')) return turn.deliver();
      await until(() => isAttended);
      allowed = await turn.askToRun('deploy');
      return allowed ? undefined : turn.cancelled;
    });
    const { runId, command, finished } = await start(world);
    await world.attend(runId);
    isAttended = true;
    const [{ id }] = await world.questions(runId);
    await command(verb, { id, reason: 'Only on staging.' });

    expect((await finished()).tasks).toMatchObject([{ status: 'done', attempts: 1 }]);
    expect(allowed).toBe(verb === 'approve');
  },
);
