import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { summarize } from '../../cli/views/summary.ts';
import { evolve } from '../../kinds/kinds.ts';
import { narrate } from '../../views/narration.ts';
import { remainingUsd } from '../state/budget.ts';
import { money } from '../state/spend.ts';
import { resumeRun } from './lifecycle.ts';
import { usageReported } from './processes.ts';

const HOUR = 3_600_000;
const DEVELOPER = 'developer-1';
const limited = (resetsAt) => ({ reason: 'unavailable', detail: 'Limit reached', resetsAt });
const printed = (sim) => summarize(sim.report, (_style, text) => text);

/** Refuses each try of the developer until that time, or until a person is asked. Gives the times of the tries. */
function refuseUntil(sim, time, ending) {
  const tries = [];
  while (sim.now < time && sim.end(DEVELOPER, ending()).report.status === 'running') {
    tries.push(sim.wait(sim.wakeAt - sim.now).now);
  }
  return tries;
}

function resume(sim) {
  const { settings, provider, roster: troupe, overrides } = sim.run;
  sim.record(resumeRun(sim.run, { settings, provider, troupe, overrides }, true));
  return sim.flow();
}

test('a limit is tried at the usual back-off, past the hour, and at the moment that it resets', () => {
  const sim = Sim.planned(['a']);
  const resetsAt = sim.now + 5 * HOUR + 1234;
  const tries = refuseUntil(sim, resetsAt, () => limited(resetsAt));
  expect([tries[20] - tries[19], tries.at(-1)]).toEqual([300_000, resetsAt]);
  // The time may have been rounded down.
  expect(sim.end(DEVELOPER, limited()).wakeAt - sim.now).toBe(5000);
  expect(sim.wait(5000).deliver(DEVELOPER).task('a')).toMatchObject({ status: 'done', attempts: 1 });
  expect(sim.report.outages).toEqual([]);
});

test.for([
  ['does not reset', (start) => start + 2 * HOUR, 3],
  ['is always a second away', (_start, now) => now + 1000, 1],
  ['is always two hours away', (_start, now) => now + 2 * HOUR, 32 * 24],
  ['is years away', () => 1e15, 1],
])('a person is asked about a limit that %s', ([, resetsAt, hours]) => {
  const sim = Sim.planned(['a'], { limits: { retryDelayMs: hours > 3 ? HOUR : 5000 } });
  const start = sim.now;
  const tries = refuseUntil(sim, start + 40 * 24 * HOUR, () => limited(resetsAt(start, sim.now)));
  expect([Math.floor((sim.now - start) / HOUR), sim.report.waitingFor[0].kind]).toEqual([hours, 'provider']);
  expect(tries.length).toBeLessThan(hours * 12 + 20);
});

test('the time is shown, also after a restart and a try that names none', () => {
  const sim = Sim.planned(['a']);
  const resetsAt = sim.now + 5 * HOUR;
  sim.end(DEVELOPER, limited(resetsAt)).record([{ type: 'run.grounded' }]);
  sim.run = sim.journal.reduce((run, text) => evolve(run, JSON.parse(text)), undefined);
  resume(sim).end(DEVELOPER, limited());
  expect(sim.report.outages).toMatchObject([{ provider: 'one', resetsAt: new Date(resetsAt).toISOString() }]);
  const time = new Date(resetsAt).toTimeString().slice(0, 5);
  for (const text of [printed(sim), narrate(sim.run, sim.events('provider.faltered').at(-1))]) {
    expect(text).toMatch(new RegExp(`one has reached a limit that resets on .* ${time} `));
  }
});

test.for(['pause_run', 'stop_run'])('after %s, nothing goes on when the limit resets', (command) => {
  const sim = Sim.planned(['a']);
  sim.end(DEVELOPER, limited(sim.now + HOUR)).must('user', command);
  expect(sim.wait(2 * HOUR).told(DEVELOPER)).toHaveLength(1);
});

test('trouble with the account is one question and fails no task, and resume goes on', () => {
  const sim = Sim.planned(['a', 'b'], { limits: { restarts: 0 } });
  for (const id of sim.busy) sim.end(id, { reason: 'account', detail: 'Credit balance is too low' });
  expect(sim.wait(HOUR).report.waitingFor).toMatchObject([{ summary: expect.stringMatching(/billing.*Credit/) }]);
  resume(sim).deliver(DEVELOPER).deliver('developer-2');
  expect(sim.report.tasks).toMatchObject(Array(2).fill({ status: 'done', attempts: 1 }));
});

function spend(sim, usage) {
  sim.record(usageReported(sim.run, DEVELOPER, usage));
  return sim.flow();
}

test('an estimate stops a turn, and a lower report lets it go on with no trace of the estimate', () => {
  const sim = Sim.planned(['a'], { budget: { limit: 1 } });
  for (const estimatedUsd of [0.1, 0.2, 0.9]) spend(sim, { estimatedUsd, priceGuessed: true });
  expect([sim.busy, sim.report.waitingFor[0].kind, sim.events('run.warned').length]).toEqual([[], 'budget', 1]);
  expect(printed(sim)).toContain('~$1.20 (est.) · its price is a guess');
  spend(spend(sim, { estimatedUsd: -1.2 }), { costUsd: 0.75 });
  expect([sim.busy, money(sim.run.spend), remainingUsd(sim.run)]).toEqual([[DEVELOPER], '$0.75', expect.closeTo(0.25)]);
  expect([sim.task('a').estimatedUsd, printed(sim).includes('guess')]).toEqual([0, false]);
});

test('a process that has reached an outdated cap is replaced, which uses no restart', () => {
  const sim = Sim.planned(['a'], { limits: { restarts: 0 } }).end(DEVELOPER, { reason: 'capped' });
  expect(sim.agent(DEVELOPER)).toMatchObject({ generation: 2, failures: 0, session: { reloaded: true } });
  expect(sim.deliver(DEVELOPER).task('a').status).toBe('done');
});
