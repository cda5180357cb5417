import { messageOf } from '../../core/base/errors.ts';
import type { Event } from '../../core/events/event.ts';
import { warned } from '../../core/rules/inbox.ts';
import { mayHaveEdited } from '../../core/state/agent.ts';
import { agentsOf, type Run } from '../../core/state/run.ts';
import type { Host } from '../../host/host.ts';
import { placeOf } from './effect-context.ts';

/** Puts each worktree's unfinished work on its task's branch. Returns a warning for each save that fails. */
export async function saveWork(run: Run, host: Host): Promise<Event[]> {
  const authors = agentsOf(run).filter(
    (agent) => agent.unsaved || mayHaveEdited(agent) || (agent.job?.kind === 'work' && agent.job.prepared),
  );
  const saves = authors.map(({ id }) =>
    host.save(placeOf(run, id), false).then(
      (): Event[] => [],
      (error): Event[] => [warned(`The work of ${id} is only in its worktree: ${messageOf(error)}`)],
    ),
  );
  return (await Promise.all(saves)).flat();
}
