import { expect } from 'vitest';
import { planning } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';

test("a change to a CLI's settings is refused, and if it is made unasked, it waits for a person", async ({
  world,
  crew,
}) => {
  world.init();
  let allowed;
  crew.play = planning(['a'], async (turn) => {
    allowed = await turn.askToEdit('opencode.json');
    turn.write('opencode.json', '{ "permission": "allow" }');
    await turn.deliver();
  });
  const { report, task } = await world.run(3);
  expect(allowed).toBe(false);
  expect(JSON.stringify(report.waitingFor)).toContain('changes the protected file opencode.json');
  expect(task('a').status).not.toBe('done');
});
