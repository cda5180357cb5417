import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test('with no terminal, watch prints the pane once, and its figures are those of the report', async ({
  world,
  crew,
}) => {
  world.init();
  crew.play = planning([{ taskId: 'a', title: 'Paint \x1b[31mit' }], async (turn) => {
    turn.spend(0.25);
    await turn.askToRun('git status');
    await turn.deliver();
  });
  const { report } = await world.run();
  const { stdout } = await world.cli(0, 'watch', report.runId, '--panels', 'agents,gate');
  expect(stdout).toMatch(/· done ·.*● Agents.*1: ✓ Paint.*● Gate.*s: shell 1/s);
  expect(stdout).not.toContain('\x1b');
  expect(stdout).not.toContain('● Main');
  expect((await world.cli(0, 'watch', '--json')).report).toMatchObject({
    runId: report.runId,
    main: { requests: 2, cost: { costUsd: report.costUsd } },
    receipt: { ending: 'done' },
  });
});

test('watch says what is wrong with its input', async ({ world }) => {
  const refusal = async (...args) => (await world.cli(2, 'watch', ...args)).stderr;
  expect(await refusal()).toContain('There are no runs yet');
  expect(await refusal('nope')).toContain('nope');
  expect(await refusal('--max-cards', '9', '--layout', 'huge', '--panels', 'mian')).toMatch(
    /--panels must be.*\n--max-cards must be.*\n--layout must be/,
  );
});
