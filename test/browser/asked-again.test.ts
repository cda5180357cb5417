import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { barriers, cutOff, open, press, see, test } from './browser.ts';

async function typeAndLeave(page, words) {
  await page.getByRole('dialog').getByRole('textbox').fill(words);
  await page.keyboard.press('Escape');
}

test('a half-typed reason is back when its question is asked again, and is shown once that is gone', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a']);
  const { runId } = await open(world, page, 'plan', { task: 'Build the sample.', reviewPlan: 'ask' });
  const questionId = async () => (await world.status()).waitingFor[0]?.id;
  await press(page, 'Reject');
  await typeAndLeave(page, 'Too few tests');
  const first = await questionId();
  await world.api(`/runs/${runId}/commands/agent_message`, { to: 'lead', content: 'Are you sure?' });
  await expect.poll(async () => [undefined, first].includes(await questionId()), { timeout: 60_000 }).toBe(false);
  await page.reload();
  await see(page, 'Not sent yet: Too few tests');

  await world.api(`/runs/${runId}/commands/approve`, { id: await questionId() });
  const unsent = page.getByRole('region', { name: 'Unsent words' });
  await see(unsent, 'Too few tests');
  expect(await barriers(page)).toEqual([]);
  await press(unsent, 'Discard');
  await unsent.waitFor({ state: 'detached' });
});

test('half-typed instructions are shown once their action no longer applies', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a', { taskId: 'b', dependsOn: ['a'] }], (turn) => turn.cancelled);
  const { runId } = await open(world, page, 'tasks/board');
  const unsent = page.getByRole('region', { name: 'Unsent words' });
  await press(page, 'Actions for b');
  await press(page, 'Start now', 'menuitem');
  await typeAndLeave(page, 'Guess the schema');
  expect(await unsent.count()).toBe(0);
  await world.api(`/runs/${runId}/commands/skip_task`, { taskId: 'a' });
  await see(unsent, 'Guess the schema');
  await press(unsent, 'Discard');

  await press(page, 'crew', 'link');
  await press(page, 'Actions for developer-2');
  await press(page, 'Interrupt', 'menuitem');
  await typeAndLeave(page, 'Use euros');
  await world.api(`/runs/${runId}/commands/terminate_agent`, { agentId: 'developer-2' });
  await page.reload();
  await see(unsent, 'You began “Interrupt: developer-2”');
  await see(unsent, 'Use euros');
});

test('words whose answer a reload has cut off are not called unsent', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a'], (turn) => turn.cancelled);
  await open(world, page, 'crew');
  await until(() => crew.prompts({ taskId: 'a' })[0]);
  await press(page, 'Actions for developer-1');
  await press(page, 'Interrupt', 'menuitem');
  await page.getByRole('dialog').getByRole('textbox').fill('Use euros');
  await cutOff(page, 'interrupt', () => press(page.getByRole('dialog'), 'Interrupt'));
  await until(() => crew.turns.some(({ text }) => text.includes('Use euros')));
  await see(page.getByRole('region', { name: 'Unsent words' }), 'It may have arrived');
});

test('after a reload has cut off the answer, comments are not sent twice, but Stop acts again', async ({
  world,
  crew,
  page,
}) => {
  world.init();
  crew.play = planning(['a', 'b'], (turn) => (turn.taskId === 'a' ? turn.deliver('One line\n') : turn.cancelled));
  await open(world, page, 'changes?task=a');
  await page
    .getByRole('button', { name: /^Comment on/ })
    .first()
    .click();
  await page.getByRole('dialog').getByRole('textbox').fill('Shout it');
  await press(page, 'Add comment');
  const send = () => press(page, 'Send 1 comment as a follow-up task');
  await cutOff(page, 'request_changes', send);
  await see(page, '1 may have arrived');
  await page
    .getByRole('button', { name: /^Comment on/ })
    .first()
    .click();
  await page.getByRole('dialog').getByRole('textbox').fill('Or whisper it');
  await press(page, 'Add comment');
  await see(page, '1 may have arrived · 1 unsent');
  await page.getByRole('button', { name: 'Delete the comment' }).last().click();

  await cutOff(page, 'stop_run', () => press(page, 'Stop'));
  await press(page, 'Resume');
  await page.getByRole('button', { name: 'Pause', exact: true }).waitFor();
  await send();
  await page.getByText('1 may have arrived').waitFor({ state: 'detached' });
  expect(world.events('task.declared')).toHaveLength(3);
  await press(page, 'Stop');
  await until(async () => (await world.status()).status === 'stopped');
});
