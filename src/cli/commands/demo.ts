import type { Report } from '../../views/report.ts';
import { startAndFollow, startOptions } from '../follow.ts';
import { type JsonFlag, note } from '../output.ts';

export const demo = (flags: JsonFlag): Promise<number> =>
  startAndFollow(flags, async (client) => {
    note('This is a demo: the agents are scripted and call no model. Git, the tests and the engine are real.');
    const report = await client.call<Report>('/demo', startOptions(client));
    note(`The sample repository is ${report.project}\n`);
    return report;
  });
