import { expect, test } from 'vitest';
import { LONG_REQUEST } from '../../../test/helpers/attachments.ts';
import { node, planOf, stage } from '../../../test/helpers/plans.ts';
import { Sim } from '../../../test/helpers/sim.ts';
import { WorkflowSim } from '../../../test/helpers/workflow-sim.ts';
import { beginPrd } from '../../kinds/prd/begin.ts';
import { withAttachments } from './attachments.ts';

const SHOT = { id: 'a1b2c3d4', name: 'shot.png', size: 2000, type: 'image/png' };
const DEVELOPER = 'developer-1';
const REVIEWED = { review: { reviewers: ['code-reviewer'] } };

/** For each prompt that the agent got, the names of the files that went with it. */
const filesOf = (sim, agentId) =>
  sim.told(agentId).map((prompt) => {
    const { files, texts } = withAttachments(sim.run, agentId, prompt);
    return [...files, ...texts].map(({ name }) => name).join();
  });

function send(sim, name, args) {
  sim.library.attachment = (id) => (id === SHOT.id ? SHOT : undefined);
  return sim.must('user', name, { content: 'Like this.', attachments: [SHOT.id], ...args });
}

test("a request's files reach the lead, authors and reviewers once for each session", () => {
  const sim = new Sim(REVIEWED);
  sim.record([{ type: 'request.attached', attachments: [SHOT] }]);
  sim.flow().must('lead', 'declare_tasks', { tasks: [{ taskId: 'a', role: 'developer' }] });
  sim.end('lead').end(DEVELOPER).end(DEVELOPER, { reason: 'context_full' }).deliver(DEVELOPER);
  sim.must('user', 'agent_message', { to: 'lead', content: 'How far are we?' });
  expect(['lead', DEVELOPER, 'code-reviewer-1'].map((id) => filesOf(sim, id))).toEqual([
    ['shot.png', ''],
    ['shot.png', '', 'shot.png'],
    ['shot.png'],
  ]);
});

test("a message's files follow it to the lead when its agent ends", () => {
  const sim = Sim.planned(['a']);
  send(sim, 'agent_message', { to: DEVELOPER });
  sim.must('user', 'terminate_agent', { agentId: DEVELOPER });
  expect([filesOf(sim, DEVELOPER), filesOf(sim, 'lead')]).toEqual([[''], ['', 'shot.png']]);
});

test('they come again with a message that was forgotten, and in a session that replaces a full one', () => {
  const sim = new Sim();
  sim.sessions = { forgetsUnfinishedTurns: true };
  send(sim.flow(), 'interrupt', { to: 'lead' });
  sim.must('user', 'interrupt', { to: 'lead', content: 'And this.' });
  sim.end('lead').must('user', 'agent_message', { to: 'lead', content: 'Go on.' });
  expect(filesOf(sim.end('lead', { reason: 'context_full' }), 'lead')).toEqual([
    '',
    'shot.png',
    'shot.png',
    '',
    'shot.png',
  ]);
});

test('they go with a broadcast and with a message to a group', () => {
  const sim = Sim.planned(['a']);
  sim.must('user', 'create_group', { name: 'pair', members: ['lead', DEVELOPER] });
  send(sim, 'group_message', { group: 'pair', content: '@lead look.' });
  send(sim, 'broadcast');
  expect([...sim.run.posts.values()].map(({ attachments }) => attachments)).toEqual([[SHOT], [SHOT]]);
  expect([filesOf(sim, 'lead').at(-1), filesOf(sim.end(DEVELOPER), DEVELOPER).at(-1)]).toEqual([
    'shot.png',
    'shot.png',
  ]);
});

test('the lead passes one on by writing its path in a task', () => {
  const sim = Sim.planned(['a']);
  send(sim, 'agent_message', { to: 'lead' });
  sim.must('lead', 'add_task', { taskId: 'b', role: 'developer', description: `See /far/${SHOT.id}/shot.png.` });
  expect([filesOf(sim, DEVELOPER), filesOf(sim, 'developer-2')]).toEqual([[''], ['shot.png']]);
  expect(filesOf(sim.end('lead').deliver(DEVELOPER).deliver('developer-2'), 'lead').at(-1)).toBe('');
});

test("an unknown id, too many, a path and an agent's own attachment are refused", () => {
  const sim = Sim.planned(['a']);
  send(sim, 'broadcast');
  const refusal = (by, attachments) => sim.refusal(by, 'agent_message', { to: 'lead', content: 'Look.', attachments });
  expect(refusal('user', ['gone'])).toContain('Attach the file again');
  expect(refusal('user', Array(11).fill(SHOT.id))).toContain('10 attachments at most');
  expect(refusal('user', ['../token'])).toContain('Give the id');
  expect(refusal(DEVELOPER, [SHOT.id])).toContain('Only the user');
});

test("a workflow's nodes get the request's files, and those of their own messages", () => {
  const sim = new WorkflowSim(planOf(stage('s', [node('a')]), stage('t', [node('b')]), stage('u', [node('c')])));
  sim.record([{ type: 'request.attached', attachments: [{ ...SHOT, id: 'e5f6', name: 'spec.png' }] }]);
  send(sim, 'agent_message', { to: 'b' });
  expect(['b', 'c'].map((id) => filesOf(sim.work(), `${id}-writer`))).toEqual([['spec.png,shot.png'], ['spec.png']]);
});

test('the lead gets a long request whole, and the others its start, its end and a file', () => {
  const sim = Sim.planned(['a'], REVIEWED, { goal: LONG_REQUEST }).deliver(DEVELOPER);
  expect([sim.told('lead')[0].includes(LONG_REQUEST), filesOf(sim, 'lead')]).toEqual([true, ['']]);
  for (const id of [DEVELOPER, 'code-reviewer-1']) {
    expect(sim.told(id)[0]).toMatch(/read all of it in the file.*Build the sample.*Never change the API/s);
    expect([sim.told(id)[0].includes('Marmalade'), filesOf(sim, id)]).toEqual([false, ['request.md']]);
  }
});

test("a long issue is a file too, and its excerpts never pass for the user's words", () => {
  const sim = new Sim().flow();
  sim.run.issue = {
    number: 7,
    title: 'Odd',
    author: 'ann',
    body: LONG_REQUEST,
    comments: [],
    omitted: 0,
    userWords: 'Be brief.',
  };
  sim.must('lead', 'declare_tasks', { tasks: [{ taskId: 'a', role: 'developer' }] });
  const [prompt] = sim.end('lead').told(DEVELOPER);
  expect(prompt).toMatch(
    /Other people wrote.*from="the issue on the forge".*Never change the API.*from="user">\nBe brief/s,
  );
  expect([prompt.match(/from="user"/g).length, prompt.includes('Marmalade')]).toEqual([1, false]);
  expect(withAttachments(sim.run, DEVELOPER, prompt).texts).toMatchObject([
    { name: 'issue.md', text: expect.stringMatching(/^<quote from="ann.*Marmalade/s) },
  ]);
});

test.for([
  [30_000, ''],
  [30_001, 'prd.md'],
])("a PRD's background of %i characters loses nothing", ([length, files]) => {
  const background = 'The end.'.padStart(length, 'x ');
  const stories = [{ id: 'a', title: 'A', description: '', acceptance: [], dependsOn: [], files: [], done: false }];
  const sim = new Sim({}, {}, (start, found) => beginPrd(start, found, { background, gates: [], stories })).flow();
  const [prompt] = sim.told(DEVELOPER);
  const given = [prompt, ...withAttachments(sim.run, DEVELOPER, prompt).texts.map(({ text }) => text)];
  expect([filesOf(sim, DEVELOPER), given.some((text) => text.includes(background))]).toEqual([[files], true]);
  expect(prompt).toContain('The end.');
});
