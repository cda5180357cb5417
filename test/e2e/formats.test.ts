import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { FORMAT_VERSION } from '../../src/store/database.ts';
import { test } from '../helpers/world.ts';

const VERSIONS = Array.from({ length: FORMAT_VERSION }, (_, i) => i + 1);

/** Open questions have grown stale since the fixture was recorded, and the server tries the sandbox for unfinished runs. */
const withoutNews = (body) =>
  JSON.parse(JSON.stringify(body), (key, value) => {
    if (key === 'events') return value.filter(({ type }) => type !== 'sandbox.set');
    return key === 'alerts' ? value.filter(({ kind }) => kind !== 'stale_decision') : value;
  });

/** Recording the sandbox's trial also moves an unfinished run's `updatedAt`. */
const withoutTimesOfUnfinished = (answer) =>
  JSON.parse(JSON.stringify(answer), function (key, value) {
    return key === 'updatedAt' && (this.mode === 'active' || this.status === 'waiting') ? undefined : value;
  });

/** `answers.json` holds what the release that wrote the folder answered to each of these routes. */
test.for(VERSIONS)('a state folder of format %i opens, whole', async (version, { world }) => {
  const fixture = `test/fixtures/format-${version}`;
  const state = world.env.FLIGHTDECK_STATE_DIR;
  cpSync(join(fixture, 'state'), state, { recursive: true });
  await world.serve();
  const answers = Object.entries(JSON.parse(readFileSync(join(fixture, 'answers.json'), 'utf8')));
  expect(answers.length).toBeGreaterThan(10);
  for (const [route, answer] of answers) {
    const { body } = await world.api(route);
    expect(withoutNews(body), route).toMatchObject(withoutTimesOfUnfinished(answer));
  }

  const listed = await world.cli(0, 'runs', '--json');
  expect(listed.report.map(({ runId }) => runId).sort()).toEqual(readdirSync(join(state, 'runs')).sort());
});
