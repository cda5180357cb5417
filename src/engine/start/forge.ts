import { InputError } from '../../core/base/errors.ts';
import type { Project } from '../../core/base/project.ts';
import type { Event } from '../../core/events/event.ts';
import type { Issue } from '../../core/state/pull-request.ts';
import { Secrets } from '../../secrets/secrets.ts';
import type { PullRequestOptions } from '../pull-requests/options.ts';
import type { Services } from '../services.ts';

// What a new run needs from its forge. That code is loaded only for a run that names an issue or wants a pull request.

export type ForgeServices = Pick<Services, 'env' | 'secrets' | 'shutdown'>;

const withoutEngine = (): ForgeServices => ({
  env: process.env,
  secrets: new Secrets(),
  shutdown: new AbortController(),
});

export async function fetchIssue(
  project: Project,
  { issue: name, task, configFile }: { issue: string; task?: string; configFile?: string },
  services = withoutEngine(),
): Promise<Issue> {
  const { reachOf } = await import('../pull-requests/session.ts');
  const { readIssue } = await import('../../forge/issues.ts');
  return {
    ...(await readIssue(project, name, reachOf(services, services.shutdown.signal, configFile))),
    userWords: task,
  };
}

/** The events that ask for a pull request at the run's end. It throws now, before money is spent, if there can be none. */
export async function requestPullRequest(
  services: ForgeServices,
  { project, baseRef, issue, configFile }: { project: Project; baseRef?: string; issue?: Issue; configFile?: string },
  { draft = false, follow, ...wanted }: PullRequestOptions,
): Promise<Event[]> {
  if (!project.gitDir) throw new InputError('A workflow has no branch, so it can have no pull request.');
  const { reachOf, findDestination } = await import('../pull-requests/session.ts');
  const reach = reachOf(services, services.shutdown.signal, configFile);
  const { source, target } = await findDestination(project, { ...wanted, baseRef, issue }, reach);
  const destination = { remote: source.name, into: target.repository.path, base: wanted.base };
  return [
    { type: 'pr.requested', destination, draft, atEnd: true },
    ...(follow ? [{ type: 'pr.followed' } as const] : []),
  ];
}
