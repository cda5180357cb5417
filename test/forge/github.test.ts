import { expect } from 'vitest';
import { put, until } from '../helpers/crew.ts';
import { test as base } from '../helpers/world.ts';
import { onForge } from './bench.ts';
import { GitHub } from './github.ts';
import { suite } from './suite.ts';

const test = onForge(base, GitHub);

suite(test);

test('the description finds what GitHub does not have', ({ forge }) => {
  const exchange = {
    query: { sort: 'size' },
    fields: { head: 1, drafted: true },
    status: 201,
    answer: { state: 'merged' },
  };
  expect(forge.description.problems('POST /repos/{o}/{r}/pulls', exchange).map((text) => text.split(': ')[1])).toEqual([
    "the query's sort is not described",
    'request lacks base',
    'request.head is no string',
    'request.drafted is not described',
    'answer.state may not be merged',
  ]);
});

test('a comment in a resolved thread starts nothing, on any page and after a fault of the server', async ({
  world,
  crew,
  forge,
  bench,
}) => {
  await bench.begin();
  const { runId, head } = (await world.run(0, '--pr')).report;
  const [{ number }] = forge.pulls();
  forge.pageSize = 1;
  forge.threadErrors.push({ message: 'Something went wrong while executing your query.' });
  forge.review('reviewer', number, 'a.txt', 'Still open.');
  forge.review('reviewer', number, 'a.txt', 'Settled already.').resolved = true;
  await bench.nextPush(world.start('pr', runId, '--follow'), head);
  const { text } = crew.prompts({ role: 'developer' }).at(-1);
  expect([text.includes('Still open.'), text.includes('Settled already.')]).toEqual([true, false]);
});

test("a token goes only to its own host, whatever a link or a project's file says", async ({ world, forge, bench }) => {
  const elsewhere = forge.storage;
  const host = new URL(elsewhere.origin).host;
  const hosts = { [host]: { type: 'github', api: `${elsewhere.origin}/api/v3` } };
  await bench.begin({ 'flightdeck.config.yaml': JSON.stringify({ forge: { hosts } }) });
  const link = `${elsewhere.origin}/owner/sample/issues/1`;
  expect((await world.run(2, '--issue', link)).stderr).toContain(`It is not known what forge ${host} is`);
  expect(elsewhere.requests).toEqual([]);

  bench.configure({ hosts });
  elsewhere.between = () => Response.json({}, { status: 404 });
  await world.run(2, '--issue', link);
  expect(elsewhere.requests).toEqual([{ line: 'GET /api/v3/repos/owner/sample', token: null }]);

  expect((await world.run(2, '--issue', '99')).stderr).toContain('has no issue 99');
  expect((await world.run(2, '--issue', 'soon')).stderr).toContain('neither the number of an issue nor the link');
});

test("gh's token is used and masked, and git's own credentials come before it", async ({ world, forge, bench }) => {
  await bench.begin({}, (turn) => {
    turn.write('a.txt', 'a\n');
    return turn.complete({ summary: `I found ${forge.tokens.dev} in ${world.repo}/notes.` });
  });
  delete world.env.GH_ENTERPRISE_TOKEN;
  const { runId } = (await world.run(0)).report;
  expect((await world.cli(2, 'pr', runId)).stderr).toMatch(/There is no token for .*gh auth login/);

  const args = `auth token --hostname ${new URL(forge.front.origin).host}`;
  put(world.env.PATH, 'gh', `#!/bin/sh\ntest "$*" = "${args}" && echo ${forge.tokens.dev}\n`, { mode: 0o755 });
  world.git(
    'config',
    'credential.helper',
    `!f() { echo username=reviewer; echo password=${forge.tokens.reviewer}; }; f`,
  );
  await world.cli(0, 'pr', runId);
  expect(forge.pulls()[0].body).toContain('I found \\[masked\\] in ./notes.');
  const push = forge.front.requests.findLast(({ line }) => line.endsWith('/git-receive-pack'));
  expect(push.token).toBe(`Basic ${btoa(`reviewer:${forge.tokens.reviewer}`)}`);
});

test('the pre-push hook runs on the pushed commit in the sandbox, and can refuse it', async ({
  world,
  forge,
  bench,
}) => {
  await bench.begin({ 'test.sh': 'true\n' }, (turn) => {
    turn.write('test.sh', `touch "${world.repo}/escaped"\necho "token: $GH_ENTERPRISE_TOKEN."\n`);
    return turn.complete({ summary: 'Fixes #7. Closes #8.' });
  });
  world.commit({ 'mine.txt': 'not pushed yet\n' });
  world.script('.git/hooks/pre-push', `echo "to $1:"; cat; sh test.sh; test -f "${world.dir}/allowed"`);
  const { report } = await world.cli(0, 'run', '--project', world.repo, '--task', 'Look at #7.', '--json');
  const { runId, branch, head } = report;
  const { stderr } = await world.cli(1, 'pr', runId);
  expect(stderr).toContain('Your pre-push hook refused the push');
  expect(stderr).toContain(`to origin:\nrefs/heads/${branch} ${head} refs/heads/${branch} ${'0'.repeat(40)}`);
  expect(stderr).toContain('token: .');
  expect(await bench.tip(branch)).toBe('');

  put(world.dir, 'allowed', '');
  expect((await world.cli(0, 'pr', runId)).stderr).toMatch(/also holds 1 commit of yours.*would close #7 when/s);
  expect(forge.pulls()).toHaveLength(1);
  expect(world.git('status', '--porcelain')).toBe('');
});

test('the wish for a pull request can be taken back, and an update leaves a draft as it is', async ({
  world,
  forge,
  bench,
}) => {
  await bench.begin();
  await world.serve();
  const request = { project: world.repo, task: 'Build the sample.', reviewPlan: 'ask', pr: { follow: true } };
  const { runId } = (await world.api('/runs', request)).body;
  const [{ id }] = await world.questions(runId);
  expect((await world.api(`/runs/${runId}/pr`, undefined, { method: 'DELETE' })).body.pullRequest).toBeUndefined();
  await world.api(`/runs/${runId}/commands/approve`, { id });
  await until(async () => (await world.api(`/runs/${runId}`)).body.status === 'done');
  expect(world.events('pr.pushed')).toEqual([]);

  const stateAfter = async (options) => (await world.api(`/runs/${runId}/pr`, options)).body.pullRequest.state;
  expect(await stateAfter({ draft: true })).toBe('draft');
  const [pull] = forge.pulls();
  forge.closePull(pull.number);
  expect((await world.api(`/runs/${runId}/pr`, { draft: false })).status).toBe(409);
  pull.state = 'open';
  expect(await stateAfter({ onlyUpdate: true })).toBe('draft');
  expect(await stateAfter({})).toBe('open');
});
