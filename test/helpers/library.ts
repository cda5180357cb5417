import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base } from 'vitest';
import { runPlan } from '../../src/library/main.ts';

/** `lab` runs plans through the library, in a scratch folder, and keeps what `generate` was asked. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  lab: async ({}, use) => {
    const dir = realpathSync(mkdtempSync(join(tmpdir(), 'flightdeck-test-')));
    const calls = [];
    const place = (file) => join(dir, 'runs', 'r', file);
    const read = (file) => (existsSync(place(file)) ? readFileSync(place(file), 'utf8') : undefined);
    await use({
      ...{ dir, calls, place, read },
      asked: (nodeId, role = 'writer') => calls.filter((call) => call.nodeId === nodeId && call.role === role),
      lines: () => read('run.jsonl').trim().split('\n').map(JSON.parse),
      run: (plan, reply = ({ nodeId }) => `Text of ${nodeId}`, options = {}) =>
        runPlan(plan, 'r', {
          defaultModel: 'usual',
          runsRoot: join(dir, 'runs'),
          async generate(request) {
            calls.push(request);
            const said = await reply(request);
            return typeof said === 'string' ? { text: said } : said;
          },
          ...options,
        }),
    });
    rmSync(dir, { recursive: true, force: true });
  },
});

export const statusesOf = ({ outcomes }) => Object.fromEntries(outcomes.map(({ nodeId, status }) => [nodeId, status]));
