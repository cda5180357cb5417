import AxeBuilder from '@axe-core/playwright';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import which from 'which';
import { until } from '../helpers/crew.ts';
import { test as base } from '../helpers/world.ts';

const QUIET = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

export function launch() {
  const found =
    process.env.CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!found) throw new Error('The browser tests need Chromium on the PATH, or its path in CHROMIUM.');
  return chromium.launch({ executablePath: found, args: QUIET });
}

/** Keeps the page's requests for code that are under way. Those of an earlier document may never be reported as ended. */
function trackCode(page) {
  const loading = new Set();
  page.on('request', (request) => request.url().includes('/assets/') && loading.add(request));
  for (const end of ['requestfinished', 'requestfailed']) page.on(end, (request) => loading.delete(request));
  page.on('domcontentloaded', () => loading.clear());
  return loading;
}

/** Runs in the page, where it notes whether the latest click was ignored. */
function noteIgnoredClicks() {
  // The app may stop a click at the window, before it reaches the document.
  const note = (wasIgnored) => (event) => {
    window.wasClickIgnored = wasIgnored(event);
  };
  const metWaitingButton = ({ target }) => Boolean(target.closest?.('button[aria-disabled=true]'));
  window.addEventListener(
    'click',
    note(() => true),
    { capture: true },
  );
  document.addEventListener('click', note(metWaitingButton), { capture: true });
}

/** `page` is a real Chromium. A console error or a request to another host fails the test. */
export const test = base.extend({
  page: async ({ world: _, onTestFinished }, use) => {
    const browser = await launch();
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, reducedMotion: 'reduce' });
    await context.addInitScript(noteIgnoredClicks);
    const page = Object.assign(await context.newPage(), { problems: [], excused: [] });
    page.loading = trackCode(page);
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
    problems = page.problems.filter((text) => !page.excused.some((pattern) => pattern.test(text)));
    await browser.close();
  },
});

/**
 * Clicks a control once it takes clicks. A button that has just moved takes none for a moment. That may begin between
 * Playwright's check and its click, which is then made again.
 */
export async function press(scope, name, role = 'button') {
  const control = scope.getByRole(role, { name, exact: true });
  const page = control.page();
  // A click that took the page away was not ignored.
  const wasIgnored = () => page.evaluate(() => window.wasClickIgnored).catch(() => false);
  do await control.click();
  while (await wasIgnored());
}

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

/** What Chromium logs for a request or a socket to a server that is gone, or that goes while it answers. */
const NO_SERVER =
  /net::ERR_(CONNECTION_\w+|EMPTY_RESPONSE|SOCKET_NOT_CONNECTED|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED_ENCODING)|closed before receiving a handshake/;

/**
 * Ends the server once the page has all the code that it has asked for. Wait first for what the page should show. The
 * errors of the outage are excused to the end of the test, since they may be logged at any time.
 */
export async function stopServer(page, server, signal = 'SIGKILL') {
  await until(() => page.loading.size === 0);
  page.excused.push(NO_SERVER);
  server.kill(signal);
  await server.ended;
}

/** Has the server carry out the next such command, and reloads the page before the answer comes. */
export async function cutOff(page, command, act) {
  const carriedOut = new Promise((resolve) =>
    page.route(`**/commands/${command}`, (route) => resolve(route.fetch()), { times: 1 }),
  );
  await act();
  await carriedOut;
  await page.reload();
}

/** Runs in the page. After a drag, dnd-kit stops all clicks for a moment. */
function takesClicks() {
  const probe = document.head.appendChild(document.createElement('meta'));
  let isTaken = false;
  probe.addEventListener('click', () => {
    isTaken = true;
  });
  probe.dispatchEvent(new MouseEvent('click'));
  probe.remove();
  return isTaken;
}

export async function drag(page, from, to) {
  await from.hover();
  await page.mouse.down();
  const { x, y, width, height } = await to.boundingBox();
  await page.mouse.move(x + width / 2, y + Math.min(height / 2, 100), { steps: 12 });
  await page.mouse.up();
  await page.waitForFunction(takesClicks);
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
