import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { createSample, DEMO_TASK } from '../../demo/sample.ts';
import { drive, startOptions } from '../follow.ts';
import { type JsonFlag, note } from '../output.ts';

export const demo = (flags: JsonFlag): Promise<number> =>
  drive(flags, async (client) => {
    const demos = join(client.paths.stateDir, 'demos');
    mkdirSync(demos, { recursive: true, mode: 0o700 });
    const project = mkdtempSync(join(demos, 'sample-'));
    await createSample(project);
    note('This is a demo: the agents are scripted and call no model. Git, the tests and the engine are real.');
    note(`The sample repository is ${project}\n`);
    return client.call('/runs', {
      project,
      task: DEMO_TASK,
      config: { provider: { id: 'demo' } },
      ...startOptions(client),
    });
  });
