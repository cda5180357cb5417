import type { Config } from '../../config/schema.ts';
import { runBranch } from '../../core/base/branches.ts';
import type { Event } from '../../core/events/event.ts';
import type { Kind } from '../../core/kind.ts';
import { warned } from '../../core/rules/inbox.ts';
import type { Run } from '../../core/state/run.ts';
import { createBranch } from '../../git/repository.ts';
import type { RunRequest } from '../../kinds/definition.ts';
import { fold, kindFor } from '../../kinds/kinds.ts';
import { keepAttachments, requestAttached } from '../attachments.ts';
import type { Services } from '../services.ts';
import { configure } from './configure.ts';
import { requestPullRequest } from './forge.ts';
import { inspectRequest } from './inspect-request.ts';
import { newRunId } from './run-id.ts';
import type { StartRequest } from './start-request.ts';

/** A plan from the user's own file is held only if they ask for that. */
function planReviewOf({ reviewPlan: mode }: StartRequest, { source }: RunRequest): Event[] {
  return mode === 'ask' || (mode === 'offer' && !source) ? [{ type: 'plan.held', mode }] : [];
}

function bestOfWarning({ limits, workspace }: Config, { usesRepository }: Kind): Event[] {
  const hasWorktrees = usesRepository && workspace.mode !== 'shared';
  if (limits.bestOf === 1 || hasWorktrees) return [];
  return [
    warned(`Best of ${limits.bestOf} needs a worktree for each agent. This run has none, so each task is tried once.`),
  ];
}

export async function createRun(services: Services, given: StartRequest): Promise<{ run: Run; config: Config }> {
  const { request, project, base, baseRef, issue, repositoryWarnings, found, ...layers } = await inspectRequest(
    given,
    services,
  );
  const forgeEvents: Event[] = issue ? [{ type: 'issue.read', issue }] : [];
  if (given.pr) {
    const origin = { project, baseRef, issue, configFile: given.configFile };
    forgeEvents.push(...(await requestPullRequest(services, origin, given.pr === true ? {} : given.pr)));
  }
  const kind = kindFor(request);
  const providers = kind.requiredProviders?.toStart(request) ?? [];
  const { config, sandbox, warnings, recorded } = await configure(services, project, layers, { kind, base, providers });
  let runId = newRunId();
  while (services.journal.has(runId)) runId = newRunId();
  const events = [
    ...kind.begin({ runId, project, base, baseRef, ...recorded }, request, found),
    ...planReviewOf(given, request),
    ...requestAttached(services, given.attachments),
    ...bestOfWarning(config, kind),
    sandbox,
    ...forgeEvents,
    ...warnings,
    ...repositoryWarnings.map(warned),
  ];
  if (kind.usesRepository) await createBranch(project, runBranch(runId), base);
  keepAttachments(services, runId, events);
  return { run: fold(services.journal.append(runId, 0, Date.now(), events)), config };
}
