import { mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { fieldsOf } from '../../src/core/commands/tools.ts';
import { COMMANDS } from '../../src/kinds/kinds.ts';
import { planning, put } from '../helpers/crew.ts';
import { DEEP, post, runWithOversizedInput } from '../helpers/oversized.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { test } from '../helpers/world.ts';

test('oversized input from an agent is refused, and the server goes on', async ({ world }) => {
  world.init();
  const server = await world.serve();
  await runWithOversizedInput(world);
  expect(server.exitCode).toBe(null);
});

test('the crew endpoint refuses bodies that are too long, broken or of the wrong type', async ({ world, crew }) => {
  world.init();
  const statuses = [];
  crew.play = planning(['a'], async (turn) => {
    for (const body of ['{', 'null', DEEP, `{"jsonrpc":"2.0","id":${DEEP},"method":"ping"}`, ' '.repeat(5 * 2 ** 20)]) {
      statuses.push((await post(turn, body)).status);
    }
    await turn.deliver();
  });
  await world.run();
  expect(statuses).toEqual([400, 400, 400, 400, 413]);
});

test('commands refuse arguments of the wrong type, and names that objects inherit', async ({ world, crew }) => {
  world.init();
  const odd = JSON.parse('{"__proto__":{"polluted":true},"toString":1}');
  const withFields = COMMANDS.filter((command) => Object.keys(fieldsOf(command).properties ?? {}).length > 0);
  const answers = [];
  const plan = planning(['constructor']);
  crew.models = ['__proto__'];
  crew.play = async (turn) => {
    turn.spend(0.01);
    for (const command of crew.turns.length === 1 ? withFields : []) {
      for (const value of [odd, [odd]]) {
        const args = Object.fromEntries(Object.keys(fieldsOf(command).properties).map((field) => [field, value]));
        answers.push(await turn.tool(command.name, { ...odd, ...args }));
      }
    }
    for (const name of ['__proto__', 'constructor']) answers.push(await turn.tool(name));
    await plan(turn);
  };
  expect((await world.run()).task('constructor').status).toBe('done');
  const isRefusal = ({ ok, text }) =>
    !ok && /was not carried out|There is no command|is only for|does not take (direct|redo)/.test(text);
  expect(answers.length).toBeGreaterThan(2 * withFields.length);
  expect(answers.filter((answer) => !isRefusal(answer))).toEqual([]);
});

test('a text command with a huge list of the wrong type is refused', async ({ world, crew }) => {
  world.init();
  world.configure({ providers: { scripted: { ...crew.provider(), textCommands: true } } });
  const plan = planning(['a']);
  const tasks = [{ taskId: 'a', files: Array(240_000).fill(0) }];
  crew.play = (turn) =>
    crew.turns.length === 1 ? turn.say(`⟦⟦ declare_tasks ${JSON.stringify({ tasks })} ⟧⟧`) : plan(turn);
  expect((await world.run()).task('a').status).toBe('done');
  expect(crew.turns[1].text).toContain('Your earlier declare_tasks was refused');
});

test('text commands that are too deep or too many are refused', async ({ world, crew }) => {
  world.init();
  world.configure({ providers: { scripted: { ...crew.provider(), textCommands: true } } });
  const replies = [`⟦⟦ complete_task {"summary": ${DEEP}} ⟧⟧`, '⟦⟦ nothing ⟧⟧'.repeat(20_000)];
  crew.play = planning(['a'], (turn) => (replies.length > 0 ? turn.say(replies.shift()) : turn.deliver()));
  expect((await world.run()).task('a').status).toBe('done');
  const prompts = crew.prompts({ taskId: 'a' }).map(({ text }) => text);
  expect(prompts[1]).toContain('The JSON of complete_task is nested more than 500 levels deep');
  expect(prompts[2]).toContain('A turn may hold 1000 commands');
});

test("a node's reply that is nested too deeply is sent back", async ({ world, crew }) => {
  mkdirSync(world.repo);
  const schema = { type: 'array', items: { $ref: '#' } };
  const plan = put(world.dir, 'plan.json', JSON.stringify(planOf(stage('s', [node('a', {}, { schema })]))));
  crew.play = (turn) => turn.say(crew.turns.length === 1 ? DEEP : '[[]]');
  await world.cli(0, '--project', world.repo, '--plan', plan);
  expect(crew.turns[1].text).toContain('Its JSON is nested more than 500 levels deep');
});
