import type { Event } from '../events/event.ts';
import type { Lock } from '../state/lock.ts';
import { expiryOf } from '../state/lock.ts';
import type { Run } from '../state/run.ts';
import { tell } from './inbox.ts';
import type { RuleContext } from './rule.ts';

/** Releases a lock. In a shared folder the holder's changes there are committed, before another agent can edit them. */
export function releaseLock(run: Run, { path, holder, taskId }: Lock, expired: boolean): Event[] {
  const agent = run.agents.get(holder);
  const saves = run.shared && taskId !== undefined && agent?.job?.taskId === taskId;
  const files = [path, ...(agent?.checkpoint ? (agent.checkpoint.files ?? agent.checkpoint.locked ?? []) : [])];
  const saved: Event[] = saves ? [{ type: 'checkpoint.asked', agentId: holder, message: `Save ${path}`, files }] : [];
  return [{ type: 'lock.released', path, holder, expired }, ...saved];
}

/** Releases a lock whose lease has run out, and tells its holder. */
export function expireLocks(run: Run, context: RuleContext): Event[] {
  for (const lock of run.locks.values()) {
    const expiry = expiryOf(run, lock);
    if (expiry === undefined || !context.reached(expiry)) continue;
    const { path, holder } = lock;
    const notice = `Your lock on ${JSON.stringify(path)} has expired. Take it again before you edit there.`;
    return [...releaseLock(run, lock, true), ...(run.agents.has(holder) ? [tell(holder, notice, 'never')] : [])];
  }
  return [];
}
