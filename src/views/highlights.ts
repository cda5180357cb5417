import { oneLine } from '../core/base/text.ts';
import type { Entry } from '../core/events/event.ts';
import type { Decision } from '../core/state/approval.ts';
import type { Run } from '../core/state/run.ts';
import { noticeOf } from './notices.ts';

/** A decision, a milestone or the end of a run. */
export interface Highlight {
  at: number;
  text: string;
}

export const MAX_HIGHLIGHTS = 8;

export const MILESTONE_EVENT_TYPES: Entry['type'][] = ['run.milestone', 'run.finished'];

function describeDecision({ by, title, status }: Decision): string {
  const answer = status === 'recorded' ? '' : `, ${status} by you`;
  return `Decision by ${by}${answer}: ${oneLine(title, 300)}`;
}

/** The latest highlights, oldest first. A decision that waits for the user is a question, and so it is left out. */
export function highlightsOf(run: Run, milestones: Entry[]): Highlight[] {
  const decisions = [...run.decisions.values()]
    .filter(({ status }) => status !== 'pending')
    .map((decision) => ({ at: decision.at, text: describeDecision(decision) }));
  const notices = milestones.flatMap((entry) => noticeOf(run, entry) ?? []).map(({ at, text }) => ({ at, text }));
  return [...decisions, ...notices].sort((a, b) => a.at - b.at).slice(-MAX_HIGHLIGHTS);
}
