import { createHash } from 'node:crypto';
import type { Run } from '../../core/state/run.ts';
import { ForgeError, type Pull } from '../../forge/forge.ts';
import { readTemplate } from '../../forge/template.ts';
import { describeRun, isUnfinished, titleOf, withOurPart, withTemplate } from '../../views/pull-request-text.ts';
import { type Report, reportOf } from '../../views/report.ts';
import { pushCommit } from './push.ts';
import type { ForgeSession } from './session.ts';

/** The report as it may be published: with no secret, and no path of this machine. */
export function publicReport({ runs, secrets, env }: ForgeSession, run: Run): Report {
  const json = JSON.stringify(secrets.maskData(reportOf(run, { now: Date.now(), runDir: '', driven: true })));
  const places = Object.entries({ '<state>': runs.services.stateDir, '.': run.project.root, '~': env.HOME });
  return JSON.parse(json, (_, value) =>
    typeof value === 'string'
      ? places.reduce(
          (text, [name, path]) => (path && path.length > 1 ? text.replaceAll(`${path}/`, `${name}/`) : text),
          value,
        )
      : value,
  );
}

/** A forge closes only issues of its own. */
function issueLine({ site, target }: ForgeSession, { issue }: Run): string | undefined {
  if (!issue) return undefined;
  if (issue.forge !== site.api) return `For <${encodeURI(issue.url)}>`;
  return `Closes ${issue.repository === target.repository.path ? '' : issue.repository}#${issue.number}`;
}

export const factsOf = ({ url, number, state, draft, base }: Pull) => ({ url, number, state, draft, base });

/** Records what has changed about the pull request on the forge. */
export function observe(session: ForgeSession, pull: Pull): void {
  const facts = factsOf(pull);
  const isSame = JSON.stringify(facts) === JSON.stringify(session.run().pullRequest?.pull);
  if (!isSame) session.record({ type: 'pr.observed', pull: facts });
}

/** The forge is asked even if the journal knows of none, since a crash may have followed the opening of one. */
async function existingPull(session: ForgeSession): Promise<Pull | undefined> {
  const { forge, source, target } = session;
  const { branch, pullRequest } = session.run();
  const { path } = target.repository;
  if (!pullRequest?.pull) return forge.findPull(path, { repository: source.repository.path, branch });
  const pull = await forge.pull(path, pullRequest.pull.number);
  observe(session, pull);
  if (pull.state === 'open') return pull;
  const cure = pull.state === 'closed' ? 'Reopen it there first.' : 'Further work needs a new run.';
  throw new ForgeError('refused', `${pull.url} was ${pull.state}, so nothing was pushed. ${cure}`);
}

/** What the pull request should say of the run as it is now, and whether it should be a draft. */
function wantedState(session: ForgeSession) {
  const run = session.run();
  const report = publicReport(session, run);
  const ourText = describeRun(report, issueLine(session, run));
  const draft = run.pullRequest?.keepsDraft === true || isUnfinished(report);
  const digest = createHash('sha256').update(`${draft} ${ourText}`).digest('hex').slice(0, 16);
  return { report, ourText, draft, digest };
}

export const isOutOfDate = (session: ForgeSession): boolean => {
  const { head, pullRequest } = session.run();
  return (
    pullRequest?.pushed !== head ||
    pullRequest.isRequested ||
    pullRequest.lastWritten?.digest !== wantedState(session).digest
  );
};

/** Pushes the run's branch, and opens or updates its one pull request. It is safe to repeat. */
export async function publish(session: ForgeSession): Promise<void> {
  const { forge, git, site, source, target } = session;
  const { path } = target.repository;
  const { report, ourText, draft, digest } = wantedState(session);
  if (report.head === report.base) {
    throw new ForgeError('refused', `Nothing has landed in run ${report.runId}, so there is nothing to push.`);
  }
  const existing = await existingPull(session);
  await pushCommit(session, report.head);
  const { lastWritten, isRequested, destination } = session.run().pullRequest ?? {};
  let pull: Pull;
  if (existing) {
    // The hook may have run for long, and people may have edited the text meanwhile.
    const current = await forge.pull(path, existing.number);
    pull = await forge.updatePull(path, current, {
      body: withOurPart(current.body, ourText),
      // What a person has changed on the forge stays, unless the user has just asked or the run's state has changed.
      draft: isRequested || lastWritten?.draft !== draft ? draft : current.draft,
      base: (isRequested && destination?.base) || current.base,
    });
  } else {
    const body = withTemplate(ourText, await readTemplate(git, report.base, site.type));
    const head = { repository: source.repository.path, branch: report.branch };
    pull = await forge.openPull(path, head, { base: session.base, title: titleOf(report.task), body, draft });
  }
  session.record({ type: 'pr.written', pull: factsOf(pull), digest, draft, opened: !existing });
}
