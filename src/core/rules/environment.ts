import { backOff } from '../base/back-off.ts';
import type { CheckResult } from '../base/check-results.ts';
import type { Failure } from '../base/outcomes.ts';
import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import { describeFailure } from '../prompts/feedback.ts';
import type { SubjectOf } from '../state/approval.ts';
import type { Run } from '../state/run.ts';
import { approvalsOf } from '../state/run.ts';
import { flakeNoted } from './blame.ts';
import { headChecked } from './head.ts';
import { passOnWords } from './inbox.ts';
import type { QuestionType } from './question.ts';
import { ask } from './question.ts';
import type { RuleContext } from './rule.ts';

// When the checks fail on a commit on which they had passed, the cause lies outside the repository.

const SHORTEST_WAIT_MS = 1000;
/** With nobody to ask, a run keeps trying for this long before it stops to wait. */
const UNATTENDED_MS = 30_000;

function environmentFailed(run: Run, failure: Failure, now: number): Event[] {
  const { broken } = run.queue;
  const wait = backOff(Math.max(run.settings.limits.retryDelayMs, SHORTEST_WAIT_MS), broken?.tries ?? 0);
  const failed: Event = { type: 'environment.failed', failure, retryAt: now + wait };
  if (broken) return [failed];
  const summary =
    `The run's branch was green and now ${describeFailure(failure)}. No work is blamed, and the run goes on when ` +
    `the checks pass again. The output ends: ${failure.excerpt.slice(-1000)}${failure.log ? ` (see ${failure.log})` : ''}`;
  return [failed, ask(run, { kind: 'environment' }, summary)];
}

/** Acts on a second run of the checks on the head. */
export function headRechecked(run: Run, checked: CheckResult, now: number): Event[] {
  if (checked.failure) return environmentFailed(run, checked.failure, now);
  const withdrawn = approvalsOf(run)
    .filter(({ subject }) => subject.kind === 'environment')
    .map(({ id }): Event => ({ type: 'approval.closed', id, answer: 'withdrawn' }));
  return [...flakeNoted(checked, []), { type: 'head.rechecked' }, ...withdrawn];
}

export function retryEnvironment({ queue: { broken } }: Run, context: RuleContext): Event[] {
  return broken?.retryAt !== undefined && context.reached(broken.retryAt) ? [{ type: 'environment.retried' }] : [];
}

/** True if the next try comes soon enough for a run that nobody attends to wait for it. */
export const retriesSoon = ({ queue: { broken } }: Run): boolean =>
  broken?.retryAt !== undefined && broken.retryAt - broken.since < UNATTENDED_MS;

export const environmentQuestion: QuestionType<SubjectOf<'environment'>> = {
  choices: () => ({ approve: 'check again now', reject: 'have the crew repair the branch' }),
  onAnswer(run, _subject, answer) {
    const words = passOnWords(run, LEAD, answer);
    const failure = run.queue.broken?.failure;
    if (answer.approved || !failure) return words;
    const red = { failure, fromScratch: true, rewritten: run.rewritten, ms: run.queue.lastCheckMs };
    return [...headChecked(run, red), ...words];
  },
  isObsolete: ({ queue }) => queue.waiting.length === 0,
};
