import AxeBuilder from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import which from 'which';
import { test as base } from '../helpers/world.ts';

const QUIET = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

export function launch() {
  const found =
    process.env.CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!found) throw new Error('The browser tests need Chromium on the PATH, or its path in CHROMIUM.');
  return chromium.launch({ executablePath: found, args: QUIET });
}

/** `page` is a real Chromium. A console error or a request to another host fails the test. */
export const test = base.extend({
  page: async ({ world: _, onTestFinished }, use) => {
    const browser = await launch();
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, reducedMotion: 'reduce' });
    const page = Object.assign(await context.newPage(), { problems: [] });
    page.setDefaultTimeout(Number(process.env.BROWSER_PATIENCE_MS ?? 120_000));
    page.on('console', (message) => message.type() === 'error' && page.problems.push(message.text()));
    page.on('pageerror', (error) => page.problems.push(error.message));
    page.on(
      'request',
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || page.problems.push(request.url()),
    );
    let problems = [];
    // An error thrown by this fixture would keep the world's own from stopping the server.
    onTestFinished(() => expect(problems).toEqual([]));
    await use(page);
    problems = [...page.problems];
    await browser.close();
  },
});

export const press = (scope, name, role = 'button') => scope.getByRole(role, { name, exact: true }).click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();

/** Starts the server and a run of the world's repository, and opens one of its pages. */
export async function open(world, page, tab = 'control', request = { task: 'Build the sample.' }) {
  const server = await world.serve();
  await page.goto(server.link);
  await see(page, 'Nothing needs you');
  const { runId } = (await world.api('/runs', { project: world.repo, ...request })).body;
  await page.goto(`${server.url}/runs/${runId}/${tab}`);
  return { server, runId };
}

export async function drag(page, from, to) {
  await from.hover();
  await page.mouse.down();
  const { x, y, width, height } = await to.boundingBox();
  await page.mouse.move(x + width / 2, y + Math.min(height / 2, 100), { steps: 12 });
  await page.mouse.up();
}

/** What axe finds serious or critical, in both themes. */
export async function barriers(page) {
  const found = [];
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => Promise.allSettled(document.getAnimations().map(({ finished }) => finished)));
    const { violations } = await new AxeBuilder({ page }).analyze();
    const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    found.push(...grave.map(({ id, nodes }) => `${page.url()} ${colorScheme} ${id}: ${nodes[0].html.slice(0, 200)}`));
  }
  return found;
}
