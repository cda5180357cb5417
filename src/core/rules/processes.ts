import type { Usage } from '../base/outcomes.ts';
import { modelOf } from '../events/costs.ts';
import type { Event } from '../events/event.ts';
import { currentBreak } from '../state/breaks.ts';
import { agentOf, agentsOf, type Run } from '../state/run.ts';
import { warned } from './inbox.ts';

// Turns what agent processes report by themselves, outside any effect, into events.

/** If a budget depends on a guessed price, the user is warned once for each model. */
export function usageReported(run: Run, agentId: string, usage: Usage): Event[] {
  const agent = agentOf(run, agentId);
  const recorded: Event = { type: 'usage.recorded', agentId, taskId: agent.lastTaskId, usage };
  const model = modelOf(agent, usage);
  if (!usage.priceGuessed || run.budget.limit === null || run.models.get(model)?.priceGuessed) return [recorded];
  const advice = `Set it in providers.${agent.provider}.prices.`;
  return [recorded, warned(`The price of ${model} is not known, so the budget counts a guess. ${advice}`)];
}

/** Records that an idle agent's process has died. That is not counted as a failure: it starts again when needed. */
export function processLost(run: Run, agentId: string, generation: number, detail: string): Event[] {
  const agent = agentOf(run, agentId);
  return agent.generation === generation && agent.process === 'live' ? [{ type: 'agent.down', agentId, detail }] : [];
}

/** Records that no process of the run is left, or with `locally`, that none is left on this machine. */
export function processesEnded(run: Run, locally?: true): Event[] {
  const anyRunning = agentsOf(run).some(
    (agent) => (agent.process !== 'down' || agent.turn) && !(locally && agent.worker),
  );
  return anyRunning || (run.queue.batch && run.queue.batch.stage !== 'landing')
    ? [{ type: 'run.grounded', locally }]
    : [];
}

/**
 * Records that no process drives the run any more, unless the journal shows that already. `aliveAt` gives the time at
 * which one last did.
 */
export function driverEnded(run: Run, aliveAt: () => number, locally?: true): Event[] {
  const isRecorded = currentBreak(run) && processesEnded(run, locally).length === 0;
  return isRecorded ? [] : [{ type: 'run.grounded', locally, aliveAt: aliveAt() }];
}
