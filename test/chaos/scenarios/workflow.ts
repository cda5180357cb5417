import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { put } from '../../helpers/crew.ts';
import { COUNT, node, planOf, stage } from '../../helpers/plans.ts';
import type { Scenario } from '../chaos.ts';
import { WITHOUT_GIT } from '../kills.ts';

const PLAN = planOf(
  stage('first', [node('a'), node('counted', {}, { schema: COUNT })]),
  stage('second', [node('judged', { consumes: ['a'] }, { judge: { rubric: 'Is repaired' } })]),
  stage('third', [node('b', { consumes: ['judged'] })]),
  stage('fourth', [node('c', { consumes: ['b', 'counted'] })]),
);

/** The judge returns the first draft. Each text holds those that it was made from. */
function answer({ role, taskId, attempt, text }) {
  if (role === 'judge') return text.includes('<judged 2') ? 'VERDICT: ACCEPT' : 'VERDICT: RETURN - try again';
  if (taskId === 'counted') return '{"count":1}';
  const input = { judged: /<a 1>/, b: /<judged .*>/, c: /<b .*>/ }[taskId]?.exec(text)?.[0];
  return `<${[taskId, attempt, input].filter(Boolean).join(' ')}>`;
}

export const workflow: Scenario = {
  name: 'workflow',
  progress: [0, 35],
  kills: WITHOUT_GIT,
  gitSteps: [],
  async run(chaos) {
    const { world, limits } = chaos;
    mkdirSync(world.repo);
    world.configure({ limits });
    const repeated = [];
    chaos.play((turn) => {
      if (world.events('task.landed').some(({ taskId }) => taskId === turn.taskId)) repeated.push(turn.taskId);
      turn.say(answer(turn));
    });

    const plan = put(world.dir, 'plan.json', JSON.stringify(PLAN));
    const { runDir, tasks } = await chaos.finish(['--project', world.repo, '--plan', plan]);
    const read = (file) => readFileSync(join(runDir, file), 'utf8');
    expect([read('c.md'), JSON.parse(read('counted.md'))]).toEqual(['<c 1 <b 1 <judged 2 <a 1>>>>', { count: 1 }]);
    expect(tasks.filter(({ status, disputed }) => status !== 'done' || disputed)).toEqual([]);
    const lines = read('run.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const finished = lines.filter(({ type }) => type === 'node_finish').map(({ nodeId }) => nodeId);
    expect([finished.sort(), repeated]).toEqual([['a', 'b', 'c', 'counted', 'judged'], []]);
    expect(world.events('task.landed')).toHaveLength(5);
  },
};
