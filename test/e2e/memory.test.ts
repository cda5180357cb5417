import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { planning, until } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('a later run is briefed with what is relevant, within a fixed size, and can recall the rest', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning(
    ['a'],
    async (turn) => {
      await turn.must('remember', { key: 'deploys', content: 'Old.' });
      await turn.must('remember', { key: 'deploys', content: 'We deploy on Fridays.' });
      for (let i = 0; i < 20; i++)
        await turn.must('remember', { key: `note ${i}`, content: `migrations ${'x'.repeat(5000)}` });
      await turn.complete({ summary: 'Done.\nLesson: zebra migrations need a lock.' });
    },
    (turn) => turn.say('Built the first part.'),
  );
  await world.run();
  crew.play = planning([{ taskId: 'b', description: 'Write the zebra migration.' }]);
  const { runId } = (await world.run()).report;
  expect(crew.prompts({ runId, role: 'lead' })[0].text).toMatch(/Earlier runs.*Built the first part/s);
  const { text } = crew.prompts({ taskId: 'b' })[0];
  expect([text.includes('zebra migrations need a lock'), text.includes('Fridays'), text.length < 4500]).toEqual([
    true,
    false,
    true,
  ]);
  expect((await world.command(runId, 'recall', { query: 'when do we deploy? "(*' })).stdout).toMatch(
    /^<quote.*\ndeploys: We deploy on Fridays.\n<\/quote>\n$/,
  );
});

test('skills are offered by name and description, and again when they change', async ({ world, crew }) => {
  const skill = (about) =>
    world.write(
      '.github/skills/Ship/skill.md',
      `\ufeff---\r\nName: ship\r\ndescription: ${about}\r\n---\r\nRun make ship.\r\n`,
    );
  world.init();
  skill('How to release');
  const read = [];
  crew.play = planning(['a'], async (turn) => {
    read.push(await turn.must('skill', { name: 'Ship' }), (await turn.tool('skill', { name: 'x' })).ok);
    skill('How to publish');
    await turn.deliver();
  });
  await world.run();
  expect(crew.turns.map(({ text }) => /ship: (.*)|make ship/.exec(text)[1])).toEqual([
    'How to release',
    'How to release',
    'How to publish',
  ]);
  expect(read).toEqual([expect.stringContaining('Run make ship.'), false]);
});

test('search covers messages, tasks, decisions, activity and transcripts, and takes any text', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning([{ taskId: 'a', description: 'Feed the quökka.' }], async (turn) => {
    await turn.must('agent_message', { to: 'user', content: 'A quokka!' });
    await turn.must('decision', { title: 'Keep the quokka' });
    await turn.must('activity', { action: 'feed', summary: 'quokkas' });
    for (const chunk of ['Wom', 'bat']) turn.say(chunk);
    await turn.deliver();
  });
  expect((await world.run()).stderr).toContain('developer-1 says: A quokka!');
  const kinds = async (query) => (await world.cli(0, 'search', '--json', '--', query)).report.map(({ kind }) => kind);
  expect(await kinds('QUOKKA')).toEqual(['activity', 'decision', 'message', 'task', 'transcript']);
  expect(await kinds('"wombat*')).toEqual(['transcript']);
  for (const query of ['-', 'NEAR(zz OR', "zz' --", 'text:zz']) expect(await kinds(query)).toEqual([]);
  await world.cli(0, 'clean', '--older-than', 'all');
  expect(await kinds('quokka')).toEqual([]);
});

test('hooks get facts as variables; after_execute sends work back, and the others warn', async ({ world, crew }) => {
  world.init();
  const log = join(world.dir, 'hooks.log');
  const note = `echo "$FLIGHTDECK_HOOK $FLIGHTDECK_TASK_TITLE $FLIGHTDECK_VERDICT$FLIGHTDECK_STATUS" >> ${log}`;
  const title = '$(touch pwned); `x`';
  world.configure({
    review: { reviewers: ['code-reviewer'] },
    hooks: {
      after_plan: note,
      after_execute: ['test $FLIGHTDECK_ATTEMPT = 2', note],
      after_review: note,
      after_land: [`test -f a.txt && ${note}`, 'false'],
      after_run: note,
    },
  });
  crew.play = planning([{ taskId: 'a', title }], (turn) =>
    turn.role === 'developer' ? turn.deliver() : turn.must('submit_review', { verdict: 'approve' }),
  );
  const { stderr, task } = await world.run();
  expect(readFileSync(log, 'utf8').trim().split(/ *\n/).sort()).toEqual([
    `after_execute ${title}`,
    `after_land ${title}`,
    'after_plan',
    `after_review ${title} approve`,
    'after_run  done',
  ]);
  expect([task('a').attempts, stderr]).toEqual([
    2,
    expect.stringContaining('Warning: after_land: a hook failed: `false`'),
  ]);
});

test('custom roles come from the API, the state folder and the project', async ({ world, crew }) => {
  world.init({ '.flightdeck/roles/Data Wrangler.md': '---\nname: Wrangler\n---\nYou wrangle.' });
  world.write('../state/roles/poet.md', 'You rhyme.');
  await world.serve();
  expect((await world.api('/roles', { id: 'Bad id', name: 'x', systemPrompt: '' })).status).toBe(400);
  await world.api('/roles', { id: 'sre', name: 'SRE', icon: '🚨', color: '#f00', systemPrompt: 'You keep it up.' });
  expect((await world.api('/roles')).body).toHaveLength(15);
  const roles = ['data-wrangler', 'poet', 'sre'];
  crew.play = planning(roles.map((role) => ({ taskId: role, role })));
  await world.run();
  expect(roles.map((role) => crew.prompts({ role })[0].text.split('\n')[0])).toEqual([
    'You wrangle.',
    'You rhyme.',
    'You keep it up.',
  ]);
});

test('the user queues, reorders, withdraws and interrupts with send, and a timer outlives a kill', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning(['a'], (turn) => (turn.text.includes('Ring.') ? turn.deliver() : turn.cancelled));
  const owner = world.launch();
  const { runId } = await until(() => crew.prompts({ taskId: 'a' })[0]);
  const send = (...args) => world.cli(0, 'send', runId, '--to', 'dev', ...args);
  for (const text of ['One.', 'Two.', 'Three.']) await send(text);
  await send('--withdraw', 'm1');
  await send('--move', 'm3');
  expect((await send('--list')).stdout).toMatch(/^m3.*\nm2.*\n$/);
  await send('--interrupt', 'Now.');
  expect((await until(() => crew.prompts({ taskId: 'a' })[1])).text.match(/One|Two|Three|Now/g)).toEqual([
    'Now',
    'Three',
    'Two',
  ]);

  await world.command(runId, 'set_timer', { label: 'bell', delay: 1, message: 'Ring.', agentId: 'dev' });
  owner.kill('SIGKILL');
  await owner.ended;
  crew.play = (turn) => turn.text.includes('Ring.') && turn.deliver();
  await world.cli(0, 'resume');
  expect(crew.turns.filter(({ text }) => /Ring\.|Three\./.test(text))).toHaveLength(2);
});
