import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { CLIS, computerWith } from './clis.ts';
import { startModel } from './model.ts';

test.for(Object.keys(CLIS))('%s gets two interruptions in order, and a late change lands', async (id, { world }) => {
  const { crewTool, write } = CLIS[id];
  const call = (tool, args) => ({ name: crewTool(tool), args });
  const worktrees = join(world.env.FLIGHTDECK_STATE_DIR, 'worktrees');
  const writing = (file) => () => write(join(worktrees, readdirSync(worktrees)[0], 'developer-1', file), 'Hello\n');
  const lead = [call('declare_tasks', { tasks: [{ taskId: 'greet', role: 'developer', description: 'Greet.' }] })];
  const developer = [
    { hang: true },
    { hang: true },
    writing('hello.txt'),
    call('complete_task', { summary: 'Greeted.' }),
  ];
  const heard = [];
  const model = await startModel(({ text }) => {
    const isLead = /Your crew tools are on .*?If one is not loaded/.exec(text)[0].includes('declare_tasks');
    if (!isLead) heard.push(text);
    return (isLead ? lead : developer).shift() ?? 'That is all.';
  });
  onTestFinished(model.close);
  Object.assign(world.env, computerWith(world.dir, { [id]: model.url }));
  world.init();
  world.configure({ provider: {}, providers: {} });
  await world.serve();
  const { runId, branch } = (await world.api('/runs', { project: world.repo, task: 'Build the sample.' })).body;
  const say = (name, content) => world.api(`/runs/${runId}/commands/${name}`, { to: 'developer-1', content });
  const finished = () => until(async () => /done|failed/.test((await world.api(`/runs/${runId}`)).body.status));

  for (const [index, content] of ['Apricot first.', 'Blueberry second.'].entries()) {
    await until(() => heard.length > index);
    await say('interrupt', content);
  }
  await finished();
  expect(heard[2]).toMatch(/Apricot first\..*Blueberry second\./s);

  developer.push(writing('late.txt'));
  await say('agent_message', 'Add late.txt.');
  await finished();
  expect(world.files(branch)).toEqual(['README.md', 'hello.txt', 'late.txt']);
});
