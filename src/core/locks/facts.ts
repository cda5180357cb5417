import { z } from 'zod';
import { fact } from '../fact.ts';
import { claim } from './lock.ts';

const named = { path: z.string(), holder: z.string() };

export const lockFacts = {
  'lock.taken': fact({ ...named, reason: z.string().optional() }, (run, { path, holder, reason, at }) => {
    const job = run.agents.get(holder)?.job;
    const taskId = job?.kind === 'work' ? job.taskId : undefined;
    run.locks.set(path, { path, holder, taskId, reason, at });
    claim(run, taskId, [path]);
  }),

  'lock.released': fact({ ...named, expired: z.boolean() }, (run, { path }) => void run.locks.delete(path)),
};
