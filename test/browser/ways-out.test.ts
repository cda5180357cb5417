import { expect } from 'vitest';
import { planning, put } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { barriers, open, press, see, test } from './browser.ts';

async function answerDialog(page, label, words) {
  const dialog = page.getByRole('dialog');
  if (words) await dialog.getByRole('textbox').fill(words);
  await press(dialog, label);
}

test('a gate has the earlier stage redone, and after a rejection a retry asks it again', async ({
  world,
  crew,
  page,
}) => {
  world.write('README.md', 'No repository');
  crew.play = (turn) => turn.say(`Version ${crew.turns.length} of ${turn.taskId}`);
  const plan = planOf(
    stage('write', [node('notes')]),
    stage('ship', [node('post', { consumes: ['notes'] }), node('mail')], { gate: 'human' }),
  );
  await open(world, page, 'workflow', { plan: put(world.dir, 'plan.json', JSON.stringify(plan)) });
  await press(page, 'Redo…');
  await answerDialog(page, 'Redo', 'Make it shorter');
  await see(page, 'Version 2 of notes');
  expect(crew.turns[1].text).toMatch(/Make it shorter.*Version 1 of notes/s);

  await press(page, 'Reject');
  await answerDialog(page, 'Reject', 'Not this week');
  await see(page, 'The gate of ship was rejected: Not this week');
  await see(page, '1 of 3 done');
  await press(page, 'Retry the run');
  await answerDialog(page, 'Retry');
  await press(page, 'Approve with a note…');
  await answerDialog(page, 'Approve', 'Use euros');
  await see(page, '3 of 3 done');
  for (const taskId of ['post', 'mail']) expect(crew.prompts({ taskId })[0].text).toMatch(/Not this week.*Use euros/s);
});

test('Cancel names what it blocks, the failed run says why, and blocked cards lead on', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const tasks = ['schema', { taskId: 'api', dependsOn: ['schema'] }, { taskId: 'docs', dependsOn: ['api'] }];
  crew.play = planning(tasks, (turn) => (turn.taskId === 'schema' ? turn.cancelled : turn.deliver()));
  await open(world, page, 'tasks/board');
  const card = (id) => page.getByRole('listitem').filter({ has: page.getByLabel(`Actions for ${id}`) });
  const failure = page.getByText('schema was cancelled (by the user). So api, docs could not run.').first();
  async function cancelSchema() {
    await see(card('schema'), 'Running');
    await press(page, 'Actions for schema');
    await press(page, 'Cancel', 'menuitem');
    await see(page.getByRole('dialog'), 'This blocks api, docs.');
    await answerDialog(page, 'Cancel the task');
    await failure.waitFor();
  }

  await cancelSchema();
  expect(await barriers(page)).toEqual([]);
  await press(card('docs'), 'Retry schema');
  await answerDialog(page, 'Retry schema');
  await cancelSchema();

  await press(card('docs'), 'Cancel');
  await see(page.getByRole('dialog'), 'No other task needs docs.');
  await answerDialog(page, 'Cancel the task');
  await see(page, 'So api could not run.');
  await press(card('api'), 'Go on without schema');
  await see(page, '1 of 1 done');
  await expect.poll(async () => (await world.status()).status, { timeout: 60_000 }).toBe('done');
});

test('Start now says what a task still waits for, and starts it without the task that it needs', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const tasks = ['schema', { taskId: 'api', dependsOn: ['schema'] }];
  crew.play = planning(tasks, (turn) => (turn.taskId === 'schema' ? turn.cancelled : turn.deliver()));
  await open(world, page, 'tasks/board');
  await press(page, 'Actions for api');
  await press(page, 'Start now', 'menuitem');
  await see(page.getByRole('dialog'), 'It still waits while the plan is in review or the run is paused or stopped.');
  await answerDialog(page, 'Start now', 'Guess the schema');
  await see(page, '1 of 2 done');
  expect(crew.prompts({ taskId: 'api' })[0].text).toContain('Guess the schema');
});
