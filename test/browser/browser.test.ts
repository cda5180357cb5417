import { afterAll, expect } from 'vitest';
import { alive } from '../helpers/world.ts';
import { test } from './browser.ts';

let server;
afterAll(() => expect(alive(server.pid)).toBe(false));

test.fails('a console error fails a test, whose server is stopped all the same', async ({ world, page }) => {
  server = await world.serve();
  await Promise.all([page.waitForEvent('console'), page.evaluate(() => console.error('A fault.'))]);
});
