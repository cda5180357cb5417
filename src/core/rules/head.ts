import type { CheckResult } from '../base/check-results.ts';
import type { Detected } from '../base/outcomes.ts';
import { listed, paragraphs } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { explainFailure } from '../prompts/feedback.ts';
import { allTasksEnded } from '../state/graph.ts';
import type { Run } from '../state/run.ts';
import { flakeNoted } from './blame.ts';
import { tellLead, warned } from './inbox.ts';

// Rules about the head of the run's branch: which checks it has, and whether they pass.

/** Records that a commit was searched, and adopts the checks and set-up found there if the run has none yet. */
export function detectionFinished(run: Run, commit: string, found: Detected): Event[] {
  const events: Event[] = [{ type: 'head.surveyed', commit }];
  if (run.checks.open && found.checks.length > 0) {
    events.push({ type: 'checks.set', commands: found.checks, open: false, by: 'detection' });
  }
  if (run.setup.open && found.setup) {
    events.push({ type: 'setup.set', command: found.setup, open: false, by: 'detection' });
  }
  return events;
}

/** Warns once of each tracked file that green checks have changed. */
export function warnOfRewrites(run: Run, rewritten: string[]): Event[] {
  const pathOf = (key: string) => key.slice(key.indexOf(' ') + 1);
  const known = new Set(run.rewritten.map(pathOf));
  const paths = rewritten.map(pathOf).filter((path) => !known.has(path));
  if (paths.length === 0) return [];
  const text = `The checks pass, but they change tracked files: ${listed(paths)}. Those changes are not committed.`;
  return [warned(text)];
}

/** Records the result of the checks on the run's branch, and tells the lead if they fail. */
export function headChecked(run: Run, result: CheckResult): Event[] {
  const { failure, rewritten, ms, tests } = result;
  const checked: Event = { type: 'head.checked', failure, ms, rewritten, tests, fromScratch: true };
  if (!failure) return [...flakeNoted(result, []), ...warnOfRewrites(run, rewritten), checked];
  const notice = paragraphs(
    run.head === run.base
      ? 'The checks are already red on the base commit, before any work of the crew.'
      : "The checks are red on the run's branch as it stands.",
    explainFailure(failure),
    'Only work that turns them green can land; other work waits, using no attempts. Unless a task already repairs ' +
      'this, add one that does. If the checks themselves are wrong, ask the user with `set_checks`.',
  );
  return [checked, tellLead(notice)];
}

/**
 * Once all tasks have ended, checks the branch again from scratch if its last checks reused an earlier commit's set-up.
 */
export function recheckFinalHead(run: Run): Event[] {
  const { health } = run;
  return health.state === 'green' && !health.fromScratch && allTasksEnded(run) ? [{ type: 'head.doubted' }] : [];
}

/** Queues the commits of landed tasks again if somebody has taken them off the run's branch. */
export function requeueMissing({ missing }: Run): Event[] {
  return missing.length > 0 ? [{ type: 'tasks.requeued', taskIds: [...missing] }] : [];
}
