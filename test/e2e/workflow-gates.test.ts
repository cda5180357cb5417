import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put } from '../helpers/crew.ts';
import { node, planOf, stage } from '../helpers/plans.ts';
import { test } from '../helpers/world.ts';

function argsFor(world, plan) {
  mkdirSync(world.repo, { recursive: true });
  return ['--project', world.repo, '--plan', put(world.dir, 'plan.json', JSON.stringify(plan)), '--json'];
}

test('by command, a rejected gate is asked again, and the stage before it is redone', async ({ world, crew }) => {
  crew.play = (turn) => turn.say(`Text of ${turn.taskId}`);
  const plan = planOf(stage('s', [node('a')]), stage('t', [node('b', { consumes: ['a'] })], { gate: 'human' }));
  const gateOf = ({ report }) => report.waitingFor[0].id;
  await world.cli(0, 'reject', gateOf(await world.cli(3, ...argsFor(world, plan))), '--reason', 'Not this week');
  expect((await world.cli(1, 'resume')).stdout).toContain('--retry');

  const id = gateOf(await world.cli(3, 'resume', '--retry', '--json'));
  expect((await world.cli(0, 'status')).stdout).toContain(`redo ${id} --reason`);
  await world.cli(0, 'redo', id, '--reason', 'Make it shorter');
  await world.cli(0, 'approve', gateOf(await world.cli(3, 'resume', '--json')));
  await world.cli(0, 'resume');
  expect(crew.turns.map(({ taskId }) => taskId)).toEqual(['a', 'a', 'b']);
  expect(crew.turns[1].text).toMatch(/Not this week.*Make it shorter.*Text of a/s);
});

test("each tool call of a node's writer is a step in run.jsonl, and its reply is the last", async ({ world, crew }) => {
  crew.play = (turn) => {
    for (const [toolCallId, kind] of [
      ['1', 'search'],
      ['2', 'read'],
    ]) {
      turn.update({ sessionUpdate: 'tool_call', toolCallId, kind, title: 'Look around' });
      turn.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
    }
    turn.say('VERDICT: ACCEPT');
    return { stopReason: 'end_turn', usage: { inputTokens: 100, outputTokens: 20, totalTokens: 120 } };
  };
  const plan = planOf(stage('s', [node('a', {}, { judge: { rubric: 'Is good' } })]));
  const { report } = await world.cli(0, ...argsFor(world, plan));
  const lines = readFileSync(join(report.runDir, 'run.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
  expect(
    lines.filter(({ type }) => type === 'node_step').map(({ stageId, nodeId, detail }) => [stageId, nodeId, detail]),
  ).toEqual([
    ['s', 'a', { index: 0, tools: ['search'] }],
    ['s', 'a', { index: 1, tools: ['read'] }],
    ['s', 'a', { index: 2, tools: [], tokens: 120, finishReason: 'stop' }],
  ]);
});
