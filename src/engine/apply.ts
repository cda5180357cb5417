import { detectCommands } from '../checks/detect.ts';
import type { Failure } from '../core/base/outcomes.ts';
import { listed, oneLine } from '../core/base/text.ts';
import { describeFailure } from '../core/prompts/feedback.ts';
import type { Run } from '../core/state/run.ts';
import { currentPosition, fastForward, type Merge, mergeAside, type Refused, refused } from '../git/apply.ts';
import { gitSettings } from '../git/settings.ts';
import { CHECKS } from '../host/host.ts';
import { placeOf, setupOf } from './effects/effect-context.ts';
import { assertHasBranch } from './has-branch.ts';
import type { Services } from './services.ts';

export interface Verdict {
  /** What the checks say of the commit that the user's branch is moved to. */
  checks: 'green' | 'red' | 'unchecked';
  /** Why the checks are not green. */
  note?: string;
}

export type Applied = ({ kind: 'applied' } & Pick<Merge, 'how' | 'onto'> & Verdict) | { kind: 'nothing' } | Refused;

async function checkCommit({ host, shutdown }: Services, run: Run, commit: string): Promise<Failure | undefined> {
  const setup = await setupOf(run, () => detectCommands(run.project, commit));
  const request = { commit, checks: run.checks.commands, setup, fromScratch: true, mayRewrite: 'any' as const };
  return (await host.check(placeOf(run, CHECKS), request, shutdown.signal)).failure;
}

function syncAdvice({ id, baseRef }: Run, onto: string): string {
  const from = baseRef === undefined || baseRef === `refs/heads/${onto}` ? '' : ` --from ${onto}`;
  return `To have the crew mend that, sync the run: flightdeck sync ${id}${from}`;
}

/** Refuses the merge only if the checks fail on it and pass on the user's branch. */
async function checkMerge(
  services: Services,
  run: Run,
  { commit, head, onto }: Merge,
  check: boolean,
): Promise<Verdict | Refused> {
  if (commit === run.head && run.health.state === 'green' && run.health.fromScratch) return { checks: 'green' };
  if (run.checks.commands.length === 0)
    return { checks: 'unchecked', note: 'The run has no checks, so it is unchecked.' };
  if (!check) return { checks: 'unchecked', note: 'The checks have not run on the result.' };
  const failure = await checkCommit(services, run, commit);
  if (!failure) return { checks: 'green' };
  const what = `${describeFailure(failure)}. See ${failure.log}`;
  if (await checkCommit(services, run, head)) {
    return { checks: 'red', note: `Your branch was red before, and still is: ${what}` };
  }
  return refused(
    `Your branch is green, and with this merge ${what}\n${syncAdvice(run, onto)}\nTo merge it all the same: flightdeck apply ${run.id} --no-check`,
  );
}

/**
 * The branch that `apply` would change now, and whether it holds all of the run's work already. It is `HEAD` if the user is
 * on no branch.
 */
export async function applyTarget(run: Run): Promise<{ onto: string; isApplied: boolean } | Refused> {
  assertHasBranch(run);
  const position = await currentPosition(run.project);
  if ('reason' in position) return position;
  const { git } = await gitSettings(run.project);
  const tip = await git.commitOf(`refs/heads/${run.branch}`);
  return { onto: position.onto, isApplied: await git.contains(position.head, tip ?? run.head) };
}

/** What the user was shown before they asked. If either is no longer so, nothing is applied. */
export interface Expected {
  /** The branch that is checked out. */
  onto?: string;
  /** The head of the run's branch. */
  head?: string;
}

/** Merges the run's branch into the user's current one, unless that would turn a green branch red. */
export async function apply(services: Services, run: Run, check: boolean, { onto, head }: Expected): Promise<Applied> {
  assertHasBranch(run);
  if (head !== undefined && head !== run.head)
    return refused('More work has landed meanwhile. Look at it, and apply again.');
  const merge = await mergeAside(run.project, run.branch, `Merge ${run.branch}: ${oneLine(run.goal, 60)}`);
  if (merge.kind === 'conflict') {
    return refused(`Your branch conflicts with it in ${listed(merge.files)}.\n${syncAdvice(run, merge.onto)}`);
  }
  if (merge.kind !== 'merge') return merge;
  if (onto !== undefined && merge.onto !== onto)
    return refused(`Your checkout is now on ${merge.onto}, not on ${onto}. Apply again.`);
  const verdict = await checkMerge(services, run, merge, check);
  if ('reason' in verdict) return verdict;
  return (await fastForward(run.project, merge)) ?? { kind: 'applied', how: merge.how, onto: merge.onto, ...verdict };
}
