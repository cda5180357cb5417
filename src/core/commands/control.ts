import { z } from 'zod';
import { budgetLimit } from '../base/settings.ts';
import { ask } from '../rules/question.ts';
import { hasOpenQuestion } from '../state/approval.ts';
import { usd } from '../state/spend.ts';
import { command, done, refuse } from './command.ts';

export const controlCommands = [
  command({
    name: 'set_budget',
    description: 'Sets the most that the run may spend, in US dollars. With no limit, there is none.',
    who: 'user',
    fields: { limit: budgetLimit.optional() },
    decide: ({ limit = null }) =>
      done(limit === null ? 'There is no budget.' : `The budget is ${usd(limit)}.`, { type: 'budget.set', limit }),
  }),

  command({
    name: 'pause_run',
    description: 'Lets turns in flight end, and no new prompt out, until the run is resumed.',
    who: 'user',
    fields: { reason: z.string().max(200).optional() },
    decide({ reason = 'The run is paused.' }, { run }) {
      if (hasOpenQuestion(run, 'pause')) return done(`Run ${run.id} is paused already.`);
      if (run.mode === 'stopped') refuse(`Run ${run.id} is stopped.`);
      return done(`Paused run ${run.id}.`, ask(run, { kind: 'pause' }, reason));
    },
  }),

  command({
    name: 'stop_run',
    description: 'Stops the run and saves all unfinished work, until it is resumed.',
    who: 'user',
    fields: {},
    decide(_, { run }) {
      if (run.mode === 'stopped') return done(`Run ${run.id} is stopped already.`);
      if (run.mode !== 'active') refuse(`Run ${run.id} has finished.`);
      return done(`Stopped run ${run.id}.`, { type: 'run.stopped', reason: 'Stopped by the user.' });
    },
  }),
];
