import { USER } from '../core/base/roles.ts';
import type { Oversight } from '../core/base/settings.ts';
import type { Entry } from '../core/events/event.ts';
import type { Run } from '../core/state/run.ts';
import { narrate } from './narration.ts';

/** An event that a person is notified of. */
export interface Notice {
  seq: number;
  at: number;
  type: Entry['type'];
  /** The least detailed level of oversight at which the notice is still sent. */
  level: Oversight;
  text: string;
}

const LEVELS: Partial<Record<Entry['type'], Oversight>> = {
  'approval.opened': 'minimal',
  'run.finished': 'minimal',
  'budget.warned': 'minimal',
  'message.posted': 'minimal',
  'pr.failed': 'minimal',
  'pr.unfollowed': 'standard',
  'pr.written': 'standard',
  'task.closed': 'standard',
  'task.landed': 'standard',
  'run.milestone': 'standard',
  'decision.recorded': 'standard',
  'agent.moved': 'standard',
  'task.escalated': 'detailed',
  'task.returned': 'detailed',
  'task.submitted': 'detailed',
  'run.warned': 'detailed',
  'agent.setback': 'detailed',
  'agent.overflowed': 'detailed',
  'provider.faltered': 'detailed',
};

/** The types of event that can give a notice. */
export const NOTICE_EVENT_TYPES = Object.keys(LEVELS);

export function noticeOf(run: Run, entry: Entry): Notice | undefined {
  const { seq, at, type } = entry;
  const level = entry.type === 'run.warned' && entry.unread ? 'minimal' : LEVELS[type];
  if (!level || (entry.type === 'message.posted' && !entry.to.includes(USER))) return undefined;
  const text =
    entry.type === 'run.finished' ? `The run ${entry.as === 'done' ? 'is done' : 'failed'}` : narrate(run, entry);
  return text ? { seq, at, type, level, text } : undefined;
}
