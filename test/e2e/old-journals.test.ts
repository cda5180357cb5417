// Journals that release 0.1.0 wrote must keep their meaning. test/fixtures/folded holds what they fold to, and should
// change only when a field of the state is renamed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { evolve } from '../../src/kinds/kinds.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { Cipher } from '../../src/store/cipher.ts';
import { openDatabase } from '../../src/store/database.ts';
import { Journal } from '../../src/store/journal.ts';

const ARCHIVES = 'test/fixtures/linked-worktrees';
const FIXTURES = ['format-1', ...readdirSync(ARCHIVES).map((file) => basename(file, '.tar.gz'))];

/** Reads from a copy, since opening a database migrates it. */
function journalsIn(fixture) {
  const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  if (fixture === 'format-1') cpSync('test/fixtures/format-1', dir, { recursive: true });
  else execFileSync('tar', ['-xzf', join(ARCHIVES, `${fixture}.tar.gz`), '--no-same-owner', '-C', dir, 'state']);
  const db = openDatabase(join(dir, 'state', 'flightdeck.db'));
  const journal = new Journal(db, new Secrets(), new Cipher(join(dir, 'state', 'seal.key')), () => {});
  const journals = journal.list().map(({ id }) => journal.read(id));
  db.$client.close();
  return journals;
}

const pick = (object, fields) => Object.fromEntries(fields.split(' ').map((field) => [field, object[field]]));

/** The fields are named, so that one added to the state later does not change the record. */
const stateOf = (run) => ({
  ...pick(run, 'id goal mode reason branch base head checks shared spend budget approvals locks decisions'),
  kind: run.kind.title,
  health: run.health.state,
  tasks: [...run.tasks.values()].map((task) =>
    pick(task, 'id title role dependsOn phase paused agentId starts attempts claimed commit reason spend'),
  ),
  agents: [...run.agents.values()].map((agent) => pick(agent, 'id role provider process ended turns inbox spend')),
});

/** One short text for each part of the run whose changes are followed. */
function statusOf(run) {
  const status = { run: run.mode, questions: [...run.approvals.keys()].join() || 'none' };
  for (const { id, phase, attempts } of run.tasks.values()) status[id] = `${phase}, attempt ${attempts.length}`;
  for (const { id, process, inbox } of run.agents.values()) status[id] = `${process}, ${inbox.length} in inbox`;
  return status;
}

/** The final state, and what each event changed on the way to it. */
function foldWithHistory(entries) {
  const history = [];
  let run;
  let before = {};
  for (const entry of entries) {
    run = evolve(run, entry);
    const after = statusOf(run);
    const changes = Object.keys(after).filter((name) => after[name] !== before[name]);
    history.push(...changes.map((name) => `${entry.seq} ${entry.type} > ${name}: ${after[name]}`));
    before = after;
  }
  return { ...stateOf(run), history };
}

/** Writes maps out, and shortens a long text to its start and a hash of the whole. */
function readable(_key, value) {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, item ?? null]));
  if (typeof value !== 'string' || value.length <= 300) return value;
  return `${value.slice(0, 100)}… sha256:${createHash('sha256').update(value).digest('hex').slice(0, 16)}`;
}

test.for(FIXTURES)('the journals of %s fold to the recorded state', async (fixture) => {
  const runs = journalsIn(fixture).map(foldWithHistory);
  expect(runs.length).toBeGreaterThan(0);
  await expect(`${JSON.stringify(runs, readable, 1)}\n`).toMatchFileSnapshot(`../fixtures/folded/${fixture}.json`);
});
