import { expect } from 'vitest';
import { planning, put, until } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { open, press, see, test } from './browser.ts';

const statusOf = async (world, runId) => (await world.api(`/runs/${runId}`)).body.status;

test('a run that a command reopens and that cannot go on says why', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const { runId } = await open(world, page, 'tasks/board');
  await until(async () => (await statusOf(world, runId)) === 'done');
  put(world.repo, 'flightdeck.config.yaml', 'checks: [');
  await press(page, 'Actions for a');
  await press(page, 'Reopen', 'menuitem');
  await press(page.getByRole('dialog'), 'Reopen');
  await see(page, /^It could not go on: .*flightdeck\.config\.yaml/);
  await see(page, /^Build the sample\.: It could not go on/);
});

test('a reason for a decision has one draft, in the chat and in the Inbox', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], async (turn) => {
    await turn.must('decision', { title: 'Use Postgres', rationale: 'It scales.', needsConfirmation: true });
    return turn.cancelled;
  });
  const { server } = await open(world, page, 'chat');
  await press(page, 'Reject');
  await page.getByRole('dialog').getByRole('textbox').fill('Use SQLite');
  await page.keyboard.press('Escape');
  await see(page, 'Not sent yet: Use SQLite');
  expect(await page.getByRole('region', { name: 'Unsent words' }).count()).toBe(0);
  await page.goto(`${server.url}/inbox`);
  await see(page, 'Not sent yet: Use SQLite');
});

test('Changes shows work as soon as it is saved, and says what a sync leaves out', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => {
    if (turn.taskId === 'a') return turn.deliver();
    turn.write('begun.txt', 'Begun\n');
    return turn.cancelled;
  });
  const { runId } = await open(world, page, 'changes?task=b');
  await until(() => crew.prompts({ taskId: 'b' })[0]);
  await see(page, 'This task has committed no changes.');
  await world.api(`/runs/${runId}/commands/pause_task`, { taskId: 'b' });
  await see(page, 'begun.txt');

  const { head } = await world.status();
  await world.api(`/runs/${runId}/apply`, {});
  world.commit({ 'mine.txt': 'Mine\n' });
  await world.api(`/runs/${runId}/sync`, {});
  await press(page, 'The whole run', 'link');
  await see(page, 'What your branch held at the last sync is left out');
  expect((await world.api(`/runs/${runId}/diff?at=${head}`)).body.patch).toContain('a.txt');
  const { merges, id } = world.events('task.declared').at(-1).task;
  const query = new URLSearchParams({ task: id, at: merges, head });
  expect((await world.api(`/runs/${runId}/diff?${query}`)).body.patch).toContain('mine.txt');
  await press(page, 'control', 'link');
  await see(page, '1 of 2 landed');
});

test("a judge's chat points to the writer's", async ({ world, crew, page }) => {
  world.write('README.md', 'No repository');
  crew.play = (turn) => (turn.agentId === 'notes-judge' ? turn.cancelled : turn.say('Written.'));
  const contract = { outputPath: 'notes.md', judge: { rubric: 'It is short.' } };
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('write', [node('notes', { contract })]))));
  await open(world, page, 'chat/notes-judge', { plan });
  await page.getByText('A judge takes no messages.').getByRole('link').click();
  await page.getByPlaceholder('Message notes-writer').waitFor();
});

test('Crew shows the agents of a run without a planner, and a planner that waits as idle', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = (turn) => turn.cancelled;
  const plan = put(world.dir, 'todo.md', '# Shed\n\n- [ ] Paint it\n');
  await open(world, page, 'crew', { plan, planner: false });
  await page.getByLabel('Actions for developer-1').waitFor();
  await press(page, 'Canvas', 'link');
  await see(page.locator('.react-flow'), 'developer-1');

  const { runId } = (await world.api('/runs', { project: world.repo, plan })).body;
  await until(() => crew.prompts({ runId })[0]);
  const lead = async () => (await world.api(`/runs/${runId}`)).body.agents.find(({ id }) => id === 'lead');
  await expect.poll(lead).toMatchObject({ status: 'idle' });
});
