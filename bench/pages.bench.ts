import { expect } from 'vitest';
import { open, press, see, test } from '../test/browser/browser.ts';
import { planning } from '../test/helpers/crew.ts';
import { percentile } from './lab.ts';

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1)).join('\n');

/** Does `step` to the element in each of 200 frames, and gives the 90th percentile of their lengths. */
async function frames(element, step) {
  const lengths = await element.evaluate(async (target, step) => {
    const found = [];
    for (let i = 0, last = performance.now(); i < 200; i++) {
      if (step.scroll) target.scrollBy(0, step.scroll);
      else {
        const moment = ((i * 37) % 200) / 200;
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(target, target.max * moment);
        target.dispatchEvent(new Event('input', { bubbles: true }));
      }
      await new Promise(requestAnimationFrame);
      found.push(performance.now() - last);
      last = performance.now();
    }
    return found;
  }, step);
  return percentile(lengths, 0.9);
}

test('scrolling', async ({ world, crew, page, task }) => {
  world.init();
  crew.play = planning(['a'], (turn) => {
    turn.say(lines(100_000, (n) => `said ${n}.`));
    turn.write(
      'a.js',
      lines(10_000, (n) => `const line${n} = ${n};`),
    );
    return turn.complete();
  });
  const { server, runId } = await open(world, page);
  await see(page, 'Noted.');
  const list = page.getByTestId('virtuoso-scroller');
  await page.goto(`${server.url}/runs/${runId}/chat/developer-1`);
  await see(page, 'said 100000.');
  // Until somebody touches it, a conversation stays at its end.
  await list.dispatchEvent('wheel');
  const transcript = await frames(list, { scroll: -60 });
  await press(page, 'changes', 'link');
  await see(page, 'line1 =');
  const diff = await frames(list, { scroll: 60 });
  task.meta.figures = [
    { work: 'A frame, scrolling 100,000 lines of transcript', value: transcript, unit: 'ms', under: 33 },
    { work: 'A frame, scrolling 10,000 lines of diff', value: diff, unit: 'ms', under: 33 },
  ];
});

test('replay', async ({ world, crew, page, task }) => {
  world.init();
  world.configure({ server: { maxConcurrentAgents: 60 }, limits: { parallelTasks: 50 } });
  crew.play = planning(
    Array.from({ length: 50 }, (_, i) => `t${i}`),
    async (turn) => {
      for (let i = 0; i < 400; i++) await turn.askToRun(`ls ${i}`);
      return turn.deliver();
    },
  );
  const { runId } = (await world.run()).report;
  await page.goto((await world.serve()).link.replace('/?', `/runs/${runId}/timeline?`));
  expect((await world.api(`/runs/${runId}/events?after=20000`)).body.events).not.toEqual([]);
  await press(page, 'Replay');
  const value = await frames(page.getByLabel('Moment'), {});
  task.meta.figures = [{ work: 'A jump in a replay of 20,000 events, 50 agents', value, unit: 'ms', under: 100 }];
});
