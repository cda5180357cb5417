import { accessSync, constants, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { detectCommands } from '../../checks/detect.ts';
import { listed, plural } from '../../core/base/text.ts';
import { warned } from '../../core/rules/inbox.ts';
import { ForgeError } from '../../forge/forge.ts';
import { gitSettings } from '../../git/settings.ts';
import { CHECKS } from '../../host/host.ts';
import { issuesClosedBy } from '../../views/commit-text.ts';
import { placeOf, setupOf } from '../effects/effect-context.ts';
import type { ForgeSession } from './session.ts';

/** Where the forge's branches are fetched to. These are no branches, so the user's lists don't show them. */
export const forgeRef = (runId: string, which: 'base' | 'head') => `refs/flightdeck/${runId}/forge-${which}`;

/** The branch on the forge has a commit that the run's lacks. */
export class Diverged extends ForgeError {
  readonly commit: string;

  constructor(commit: string, message: string) {
    super('refused', message);
    this.commit = commit;
  }
}

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function readHook(file: string): string | undefined {
  try {
    accessSync(file, constants.X_OK);
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

/**
 * The user's `pre-push` hook often runs the project's tests, which agents have written. So it runs as a check does: in the sandbox, in
 * a prepared checkout of the commit. Git LFS needs the user's credentials, so its part is left to the push.
 */
async function runPrePushHook(
  session: ForgeSession,
  hook: string,
  commit: string,
  tip: string | undefined,
): Promise<void> {
  const { source, runs, signal } = session;
  const run = session.run();
  const ref = `refs/heads/${run.branch}`;
  const input = shellWord(`${ref} ${commit} ${ref} ${tip ?? '0'.repeat(commit.length)}`);
  const call = [hook, source.name, source.url].map(shellWord).join(' ');
  const script = `cd "$(git rev-parse --show-toplevel)" && echo ${input} | GIT_LFS_SKIP_PUSH=1 ${call}`;
  const setup = await setupOf(run, () => detectCommands(run.project, commit));
  const request = { commit, checks: [script], setup, fromScratch: true, mayRewrite: 'any' as const };
  const { failure } = await runs.services.host.check(placeOf(run, CHECKS), request, signal);
  if (!failure) return;
  const what =
    failure.stage === 'check' ? 'Your pre-push hook refused the push' : 'The set-up for your pre-push hook failed';
  throw new ForgeError('refused', `${what}. See ${failure.log}\n${failure.excerpt.slice(-1500)}`);
}

/** Fetches a branch of the forge's, unless that commit of it is here already. */
export async function fetchTip(
  session: ForgeSession,
  which: 'base' | 'head',
  branch: string,
  known: string,
): Promise<string> {
  const { git, transfer, source, target } = session;
  const ref = forgeRef(session.run().id, which);
  return (await git.commitOf(ref)) === known ? known : transfer.fetch(which === 'base' ? target : source, branch, ref);
}

/** Throws unless `commit` holds all that the branch has on the forge. */
async function assertHolds(session: ForgeSession, commit: string, known: string): Promise<void> {
  const { git, source } = session;
  const { id, branch, pullRequest } = session.run();
  if ((await git.hasCommit(known)) && (await git.contains(commit, known))) return;
  const tip = await fetchTip(session, 'head', branch, known);
  const { pushed, foreign = [] } = pullRequest ?? {};
  if (pushed && !(await git.contains(commit, pushed))) {
    throw new ForgeError(
      'refused',
      `${branch} was rewritten here after it was pushed, and Flightdeck never pushes by force. To replace it yourself: git push --force-with-lease ${source.name} ${branch}`,
    );
  }
  if (!foreign.includes(tip)) session.record({ type: 'pr.diverged', commit: tip });
  const cure = `Nothing was pushed. To merge that in: flightdeck sync ${id} --from ${forgeRef(id, 'head')}`;
  if (pushed && !(await git.contains(tip, pushed))) {
    throw new ForgeError('refused', `Somebody has rewritten ${branch} on the forge. ${cure}`);
  }
  const following = session.run().pullRequest?.pull ? '\nFollowing the pull request merges it in too.' : '';
  throw new Diverged(tip, `Somebody else has pushed ${tip.slice(0, 7)} to ${branch}. ${cure}${following}`);
}

/** Tells the user what else the commits that are about to be pushed bring with them. */
async function warnOfContents(session: ForgeSession, commit: string, tip: string | undefined): Promise<void> {
  const { git, forge, target, base } = session;
  const run = session.run();
  const baseTip = await fetchTip(session, 'base', base, (await forge.branchTip(target.repository.path, base)) ?? '');
  const published = ['--not', baseTip, ...(tip ? [tip] : []), '--'];
  const unpushed = Number(await git.run(['rev-list', '--count', run.base, ...published]));
  if (unpushed > 0) {
    session.record(
      warned(`The pull request also holds ${plural(unpushed, 'commit')} of yours that ${base} lacks on the forge.`),
    );
  }
  const messages = await git.run(['log', '--no-show-signature', '--format=%B', commit, `^${run.base}`, ...published]);
  const closed = new Set(issuesClosedBy(messages));
  closed.delete(`#${run.issue?.number}`);
  if (closed.size > 0) {
    session.record(warned(`Commit messages in the pull request would close ${listed([...closed])} when it is merged.`));
  }
}

/** Brings the branch on the forge to that commit, if that loses nothing there. It is safe to repeat. */
export async function pushCommit(session: ForgeSession, commit: string): Promise<void> {
  const { git, transfer, source } = session;
  const { branch, project } = session.run();
  const tip = await transfer.tipOf(branch);
  if (tip !== commit) {
    if (tip) await assertHolds(session, commit, tip);
    const hook = join(await git.hooksDir(), 'pre-push');
    const script = readHook(hook);
    if (script !== undefined) await runPrePushHook(session, hook, commit, tip);
    await warnOfContents(session, commit, tip);
    const lfs = /\bgit[ -]lfs pre-push\b/.test(script ?? '') && !(await gitSettings(project)).lacksLfs;
    await transfer.push(commit, branch, { lfs });
  }
  if (session.run().pullRequest?.pushed !== commit) session.record({ type: 'pr.pushed', commit, remote: source.name });
}
