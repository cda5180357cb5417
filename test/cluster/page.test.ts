import { expect } from 'vitest';
import { barriers, open, test as withPage } from '../browser/browser.ts';
import { fixtures } from '../helpers/cluster.ts';
import { planning } from '../helpers/crew.ts';

const test = withPage.extend(fixtures);

test('the Crew page shows the workers, and where each agent is', async ({ world, crew, cluster, page }) => {
  world.init();
  await cluster.worker('attic', { slots: 3 });
  crew.play = planning(['t1'], (turn) => turn.cancelled);
  await open(world, page, 'crew');
  const workers = page.getByRole('region', { name: 'Workers' }).getByRole('listitem');
  const rows = async () => (await workers.allInnerTexts()).map((text) => text.replace(/\s+/g, ' '));
  await expect.poll(rows).toEqual(['attic scripted · lead, developer-1 1 of 3 free Ready']);
  const agent = page.getByRole('listitem').filter({ has: page.getByRole('link', { name: 'developer-1' }) });
  expect(await agent.innerText()).toContain('on attic');

  const cellar = await cluster.worker('cellar', { provider: 'special' });
  await expect.poll(rows).toContain('cellar special 4 of 4 free Ready');
  expect(await barriers(page)).toEqual([]);
  cellar.kill('SIGKILL');
  await expect.poll(async () => (await rows())[1]).toMatch(/^cellar special (Silent|Lost)$/);
  // The cluster takes the server down with it, which an open page would report.
  await page.close();
});
