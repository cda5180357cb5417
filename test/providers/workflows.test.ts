import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { test } from '../helpers/world.ts';
import { CLIS, computerWith } from './clis.ts';
import { startModel } from './model.ts';

const PLAN = join(import.meta.dirname, '../../examples/release-notes.workflow.json');
const CHANGES = [{ kind: 'fix', summary: 'Tea stays warm', commits: ['abc1234'] }];

/** The reply to a request that holds these words. The first that fits counts. */
const REPLIES = [
  ['VERDICT: ACCEPT', 'VERDICT: ACCEPT'],
  ['Announce this release', 'Warm tea is here.'],
  ['Write the steps to upgrade', 'Nothing breaks.'],
  ['Write release notes', '- Tea stays warm'],
  ['abc1234 Keep the tea warm', JSON.stringify(CHANGES)],
];

// Each node and each judge starts the CLI anew.
const SLOW = { timeout: 600_000 };

test.for(Object.keys(CLIS))('%s runs a workflow in a folder that is no repository', SLOW, async (id, { world }) => {
  const model = await startModel(({ text }) => REPLIES.find(([words]) => text.includes(words))[1]);
  onTestFinished(model.close);
  Object.assign(world.env, computerWith(world.dir, { [id]: model.url }));
  world.configure({ provider: {}, providers: {} });
  world.write('changes.txt', 'abc1234 Keep the tea warm\n');

  const { report } = await world.cli(3, '--project', world.repo, '--plan', PLAN, '--json');
  await world.cli(0, 'approve', report.waitingFor[0].id);
  await world.cli(0, 'resume', report.runId);

  const output = (file) => readFileSync(join(report.runDir, file), 'utf8').trim();
  expect(JSON.parse(output('changes.json'))).toEqual(CHANGES);
  expect(['RELEASE_NOTES.md', 'announcement.md', 'UPGRADING.md'].map(output)).toEqual([
    '- Tea stays warm',
    'Warm tea is here.',
    'Nothing breaks.',
  ]);
  expect(readdirSync(world.repo)).toEqual(['changes.txt']);
});
