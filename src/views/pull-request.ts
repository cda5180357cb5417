import { dotted, plural } from '../core/base/text.ts';
import type { Entry } from '../core/events/event.ts';
import { isDueNow, isReopened, roundsUsed } from '../core/rules/pull-request.ts';
import type { CiStatus } from '../core/state/pull-request.ts';
import { isFinished, type Run } from '../core/state/run.ts';

export interface PullRequestReport {
  /** `requested` until it is opened, and `failed` if it could not be. */
  state: 'requested' | 'failed' | 'draft' | 'open' | 'closed' | 'merged';
  url?: string;
  number?: number;
  base?: string;
  /** The commit that was last pushed. */
  pushed?: string;
  /** What the forge's CI last said of that commit. It is read only while following. */
  ci: CiStatus;
  following: boolean;
  /** How many tasks agents have had since following was turned on. */
  rounds: number;
  trouble?: string;
}

export function pullRequestOf(run: Run): PullRequestReport | undefined {
  if (!run.pullRequest) return undefined;
  const { pull, isRequested, pushed, ci, following, trouble } = run.pullRequest;
  // Nothing would notice that CI has ended.
  const knownCi = ci === 'pending' && !following ? 'none' : ci;
  const facts = { pushed, ci: knownCi, following, rounds: roundsUsed(run), trouble };
  if (!pull) return { state: isRequested ? 'requested' : 'failed', ...facts };
  const { url, number, base, state, draft } = pull;
  return { state: state === 'open' && draft ? 'draft' : state, url, number, base, ...facts };
}

/** True while a run that nothing drives will still get events from its pull request. */
export function awaitsForge(run: Run, follows: boolean): boolean {
  const { following = false } = run.pullRequest ?? {};
  return isDueNow(run) || (follows && following && (isFinished(run) || isReopened(run)));
}

const STATE_WORDS = { requested: 'opens when the run has finished', failed: 'not opened' };

export const describePullRequest = ({ state, ci, following, rounds }: PullRequestReport): string =>
  dotted(
    state === 'requested' || state === 'failed' ? STATE_WORDS[state] : state,
    ci !== 'none' && `CI ${ci}`,
    following && 'followed',
    rounds > 0 && plural(rounds, 'round'),
  );

type Narrators = { [Type in Entry['type']]?: (event: Extract<Entry, { type: Type }>) => string | undefined };

export const PULL_REQUEST_NARRATORS: Narrators = {
  'issue.read': ({ issue }) => `The request is ${issue.url}, with ${plural(issue.comments.length, 'comment')}`,
  'pr.withdrawn': () => 'No pull request will be opened',
  'pr.pushed': ({ commit, remote }) => `Pushed ${commit.slice(0, 7)} to ${remote}`,
  'pr.written': ({ pull, opened }) =>
    `${opened ? 'Opened' : 'Updated'} the ${pull.draft ? 'draft ' : ''}pull request ${pull.url}`,
  'pr.observed': ({ pull }) => (pull.state === 'open' ? undefined : `The pull request was ${pull.state}`),
  'pr.checked': ({ ci }) => (ci === 'green' || ci === 'red' ? `The pull request's CI is ${ci}` : undefined),
  'pr.diverged': ({ commit }) => `Somebody else has pushed ${commit.slice(0, 7)} to the pull request's branch`,
  'pr.followed': () => 'The pull request is followed: its CI, its comments and its base',
  'pr.unfollowed': ({ trouble }) => (trouble ? `Warning: following has ended. ${trouble}` : 'Following has ended'),
  'pr.ignored': ({ author, keys }) =>
    `Passed over ${plural(keys.length, 'comment')} by ${author}, who is not known to have write access`,
  'pr.answered': ({ taskId }) => `Answered on the pull request with the result of ${taskId}`,
  'pr.delayed': ({ trouble }) => (trouble ? `Warning: ${trouble} It is tried again.` : 'The forge answers again'),
  'pr.failed': ({ trouble }) => `Warning: the pull request was not opened or updated. ${trouble}`,
};
