import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { barriers, open, press, see, test } from './browser.ts';

const PRD = `# Shop

## Quality gates

- \`test -f README.md\`

### US-001: Add a basket

**Acceptance Criteria:**

- [ ] It holds three items
`;

const values = (page, ...labels) => Promise.all(labels.map((label) => page.getByLabel(label).inputValue()));

/** Submits the form, and resolves to the request that it sent. */
async function start(page) {
  const [request] = await Promise.all([page.waitForRequest('**/api/runs'), press(page, 'Start the run')]);
  await page.waitForURL('**/runs/**');
  return request.postDataJSON();
}

/** Chromium logs each refused request as an error. */
const expectRefusals = (page, count, status = 400) =>
  expect(page.problems.splice(0)).toEqual(Array(count).fill(expect.stringContaining(String(status))));

test('New run keeps what was typed, and sends only what differs from the project', async ({ world, crew, page }) => {
  const config = (limit) => `budget: { limit: ${limit} }\nmodels: { defaults: { lead: [scripted] } }\n`;
  const first = world.repo;
  world.init({ 'flightdeck.config.yaml': config(7), 'docs/prd.md': PRD });
  world.repo = `${first}-two`;
  world.init({ 'flightdeck.config.yaml': config(9) });
  crew.play = planning(['a']);
  await page.goto((await world.serve()).link.replace('/?', `/new?project=${first}&`));
  await expect.poll(() => values(page, 'Budget', 'Checks')).toEqual(['7', 'true']);
  expect(await page.getByLabel('Lead').getAttribute('placeholder')).toBe('Default (scripted)');
  await page.getByLabel(/^Task/).fill('Build it.');
  await page.getByLabel('Checks').fill('true\nls');
  await page.getByLabel('Developers').fill('scripted');

  await press(page, 'A PRD or plan', 'link');
  await page.getByLabel('File').fill('docs/prd.md');
  await page.getByRole('textbox', { name: 'Planner' }).fill('scripted');
  await see(page, 'It holds three items');
  await see(page.getByRole('region', { name: 'Gates' }), 'test -f README.md');
  expect(await barriers(page)).toEqual([]);
  await page.reload();
  await see(page, 'It holds three items');
  await press(page, 'An issue', 'link');
  await page.getByLabel('Anything to add').fill('For later.');
  await page.getByPlaceholder('Its number').fill(' ');
  await press(page, 'Start the run');
  expect(await page.getByRole('alert').innerText()).toBe('It may not be empty.');
  expectRefusals(page, 1);
  await press(page, 'A task', 'link');
  await page.getByLabel('Repository').fill(world.repo);
  await page.keyboard.press('Tab');
  await expect.poll(() => values(page, 'Budget')).toEqual(['9']);
  await page.reload();
  await expect
    .poll(() => values(page, 'Repository', /^Task/, 'Checks', 'Developers', 'Budget'))
    .toEqual([world.repo, 'Build it.', 'true\nls', 'scripted', '9']);
  expect(await start(page)).toEqual({
    project: world.repo,
    task: 'Build it.',
    reviewPlan: 'ask',
    config: { checks: ['true', 'ls'], models: { defaults: { developer: ['scripted'] } } },
  });

  await press(page.getByRole('navigation', { name: 'Main' }), 'New run', 'link');
  await expect.poll(() => values(page, /^Task/, 'Checks', 'Budget')).toEqual(['', 'true', '9']);
  await press(page, 'An issue', 'link');
  expect(await values(page, 'Anything to add')).toEqual(['For later.']);
  await press(page, 'A task', 'link');
  await page.getByLabel(/^Task/).fill('Again.');
  await page.getByLabel('Budget').fill('');
  await press(page, "Use the project's settings");
  expect((await start(page)).config).toEqual({});
});

test('Settings shows which sandbox holds, and names a mode only when one is chosen', async ({ world, page }) => {
  const { link } = await world.serve();
  const stored = async () => (await world.api('/settings')).body.config.sandbox;
  await page.goto(link.replace('/?', '/settings/sandbox?'));
  await see(page, 'Sandbox: protect');
  await page.getByLabel('Also write').fill('~/tools');
  await press(page, 'Save');
  await expect.poll(stored).toEqual({ write: ['~/tools'], read: [] });
  await page.getByRole('combobox').selectOption('off');
  await press(page, 'Save');
  await see(page, 'Sandbox: off');
  await page.reload();
  await page.getByRole('combobox').selectOption('default');
  await press(page, 'Save');
  await see(page, 'Sandbox: protect');
  expect((await stored()).mode).toBeUndefined();
});

test('Settings says beside each field what is wrong with it', async ({ world, page }) => {
  world.env.MAX_AGENTS = '7';
  const { link, url } = await world.serve();
  const before = world.read('../config.yaml');
  const errorAt = (label) => page.locator('label', { hasText: label }).getByRole('alert');
  await page.goto(link.replace('/?', '/settings/limits?'));
  await page.getByLabel('Tasks at once').fill('0');
  await page.getByLabel('Minutes for each check').fill('2000');
  await page.getByLabel('Reviewers').fill('wizard');
  await page.reload();
  await press(page, 'Save');
  await see(errorAt('Tasks at once'), 'It must be at least 1.');
  await see(errorAt('Minutes for each check'), 'It must be at most 1,440.');
  expect(await barriers(page)).toEqual([]);
  await page.getByLabel('Tasks at once').fill('2');
  await page.getByLabel('Minutes for each check').fill('20');
  await press(page, 'Save');
  await see(errorAt('Reviewers'), /There is no role "wizard".*code-reviewer/);
  expect(await page.getByRole('alert').count()).toBe(1);
  await press(page, 'Discard');
  await page.getByRole('alert').waitFor({ state: 'detached' });

  await page.goto(`${url}/settings/providers`);
  await page.getByLabel('Default provider').fill('nobody');
  await press(page, 'Save');
  await see(errorAt('Default provider'), 'There is no provider "nobody"');
  await press(page, 'Remove');
  await press(page.getByRole('dialog'), 'Remove');
  await see(page, 'scripted is still named as the default provider');
  const id = page.getByLabel('Id', { exact: true });
  await id.fill('mine:large');
  expect(await id.evaluate((input) => input.validity.patternMismatch)).toBe(true);

  await page.goto(`${url}/settings/notifications`);
  await page.getByLabel('Bot token').fill('abc');
  await press(page, 'Save');
  await see(errorAt('Bot token'), 'A bot token is digits');

  await page.goto(`${url}/settings/roles`);
  await press(page, 'New role');
  await page.getByLabel('Id', { exact: true }).fill('wizard');
  await page.getByLabel('Name').fill('  ');
  await press(page, 'Save');
  await see(errorAt('Name'), 'It may not be empty.');
  expectRefusals(page, 6);
  expect(world.read('../config.yaml')).toBe(before);

  await page.goto(`${url}/settings/limits`);
  await page.getByLabel('Tasks at once').fill('');
  await press(page, 'Save');
  await see(page, 'Saved.');
  await expect.poll(() => page.getByLabel('Tasks at once').inputValue()).toBe('4');
  await see(page, 'Set by MAX_AGENTS');
  expect(await page.getByLabel('Agents at once').isEditable()).toBe(false);
});

test('a blank title is refused, and Apply changes only the branch that it named', async ({ world, crew, page }) => {
  world.init({}, 'trunk');
  crew.play = planning(['a']);
  const { runId } = await open(world, page, 'tasks/board');
  await expect.poll(async () => (await world.api(`/runs/${runId}`)).body.status, { timeout: 60_000 }).toBe('done');
  await press(page, 'Add task');
  await page.getByLabel('Title').fill('   ');
  await press(page, 'Add');
  await see(page.getByRole('dialog'), 'A title may not be blank');
  expectRefusals(page, 1);
  await press(page, 'Cancel');
  for (const title of ['', ' \n', '\u200b']) {
    const task = { taskId: 'b', role: 'developer', title };
    for (const [name, args] of [
      ['add_task', task],
      ['declare_tasks', { tasks: [task] }],
    ]) {
      expect((await world.api(`/runs/${runId}/commands/${name}`, args)).body.error.message).toContain('not be blank');
    }
  }

  const dialog = page.getByRole('dialog');
  await press(page, 'Apply');
  await see(dialog, 'Apply the changes to trunk');
  world.git('switch', '-qc', 'other');
  await press(dialog, 'Apply');
  await see(page, 'Your checkout is now on other, not on trunk');
  expectRefusals(page, 1, 409);
  expect(world.files('other')).toEqual(['README.md']);
  await press(page, 'Apply');
  await see(dialog, 'Apply the changes to other');
  await press(dialog, 'Apply');
  await see(page, 'Applied to other');
});

test("New run shows none of another repository's settings, and starts with those of the one that it names", async ({
  world,
  crew,
  page,
}) => {
  world.init();
  const script = 'if true; then\n  ls\nfi';
  world.commit({ 'flightdeck.config.yaml': JSON.stringify({ checks: [script], budget: { limit: 5 } }) });
  crew.play = planning(['a']);
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?${new URLSearchParams({ project: world.repo })}`);
  const [budget, checks] = [page.getByLabel('Budget in dollars'), page.getByLabel(/^Checks/)];
  await expect.poll(() => budget.inputValue()).toBe('5');
  await checks.fill(`${script}\ntrue`);
  await page.getByRole('textbox', { name: /^Task/ }).fill('Build it.');
  await page.getByLabel('Repository').fill(`${world.repo}/`);
  expect(await budget.inputValue()).toBe('');
  await press(page, 'Start the run');
  await page.waitForURL(/\/runs\//);
  expect(await world.status()).toMatchObject({ budgetUsd: 5, checks: { commands: [script, 'true'] } });
});

test('a run that starts leaves the fields of the other tabs', async ({ world, crew, page }) => {
  world.init();
  crew.play = planning(['a']);
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  await page.goto(`${server.url}/new?${new URLSearchParams({ project: world.repo, from: 'issue' })}`);
  const issue = page.getByRole('textbox', { name: /^Issue/ });
  await issue.fill('123');
  await press(page, 'A PRD or plan', 'link');
  await page.getByLabel('Executor').fill('opus');
  await press(page, 'A task', 'link');
  await page.getByRole('textbox', { name: /^Task/ }).fill('Build it.');
  await press(page, 'Start the run');
  await page.waitForURL(/\/runs\//);
  await page.goto(`${server.url}/new?from=issue`);
  expect(await issue.inputValue()).toBe('123');
  await press(page, 'A PRD or plan', 'link');
  expect(await page.getByLabel('Executor').inputValue()).toBe('opus');
});

test('a plan that was typed stays with its repository, whichever project is visited next', async ({ world, page }) => {
  world.init();
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  const visit = (dir) =>
    page.evaluate(
      (recent) => localStorage.setItem('flightdeck', JSON.stringify({ state: { recent }, version: 0 })),
      [dir],
    );
  await visit(world.repo);
  await page.goto(`${server.url}/new?from=file`);
  await page.getByLabel('Run without a planner').check();
  await visit(world.dir);
  await page.reload();
  expect(await page.getByLabel('Repository').inputValue()).toBe(world.repo);
});
