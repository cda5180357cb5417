import { expect, onTestFinished } from 'vitest';
import { SCREENSHOT } from '../helpers/attachments.ts';
import { put } from '../helpers/crew.ts';
import { test } from '../helpers/world.ts';
import { CLIS, computerWith } from './clis.ts';
import { startModel } from './model.ts';

/** How a PNG, a JPEG and a WebP start in base64, since a CLI may convert an image. */
const IMAGE = /(iVBORw0KGgo|\/9j\/|UklGR)[\w+/]{1000}/;
/** Copilot only names an embedded file. Gemini gets none beside an image. */
const EMBEDS_TEXT = ['claude', 'codex', 'opencode'];

test.for(Object.keys(CLIS))('%s shows its model an image, and reads a file', async (id, { world }) => {
  const { crewTool, read } = CLIS[id];
  const call = (tool, args) => ({ name: crewTool(tool), args });
  const reading = ({ text }) => read(/\/[\w./-]+\/long\.log/.exec(text)[0]);
  const lead = [
    reading,
    call('declare_tasks', { tasks: [{ taskId: 'look', role: 'developer', description: 'Look.' }] }),
  ];
  const developer = [reading, call('complete_task', { summary: 'Looked.' })];
  const model = await startModel(({ text }) => (text.includes('You are lead') ? lead : developer).shift() ?? 'Done.');
  onTestFinished(model.close);
  Object.assign(world.env, computerWith(world.dir, { [id]: model.url }));
  world.init();
  world.configure({ provider: {}, providers: {} });
  const long = `Quince.\n${`${'Filler '.repeat(10)}\n`.repeat(290)}`;
  const files = [SCREENSHOT, put(world.dir, 'short.txt', 'Damson.'), put(world.dir, 'long.log', long)];

  const { report } = await world.run(0, ...files.flatMap((file) => ['--attach', file]));
  for (const agentId of ['lead', 'developer-1']) {
    const bodies = model.bodies.filter(
      (body) => body.includes(`You are ${agentId} `) && JSON.parse(body).tools?.length > 0,
    );
    const holds = (body) => ({
      image: IMAGE.test(body),
      short: body.includes('Damson'),
      long: body.includes('Quince'),
    });
    const last = model.requests.findLast(({ text }) => text.includes(`You are ${agentId} `)).text.slice(-500);
    expect([holds(bodies[0]), holds(bodies.at(-1)).long], last).toEqual([
      { image: true, short: EMBEDS_TEXT.includes(id), long: false },
      true,
    ]);
  }
  expect(world.files(report.branch)).toEqual(['README.md']);
});
