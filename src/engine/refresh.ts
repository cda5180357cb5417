import { messageOf } from '../core/base/errors.ts';
import { readHead } from './moved-head.ts';
import type { RunRegistry } from './run-registry.ts';

/**
 * Records it if somebody else has moved the run's branch, so that no view shows a verdict on another commit.
 * If git fails, this returns its message and does not throw, so that a run with a damaged repository can be shown.
 */
export async function refreshHead(runs: RunRegistry, runId: string): Promise<string | undefined> {
  const before = runs.recorder(runId).run;
  const { head } = before;
  const events = await readHead(before).catch(messageOf);
  if (typeof events === 'string') return `The run's branch can't be read: ${events}`;
  if (events.length === 0) return undefined;
  // While git was running, the merge queue or another call may have dealt with the branch.
  const recorder = runs.recorder(runId);
  if (recorder.run.head !== head || recorder.run.queue.batch?.stage === 'landing') return undefined;
  runs.record(runId, events);
  return undefined;
}
