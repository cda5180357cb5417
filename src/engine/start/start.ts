import { randomInt } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { z } from 'zod';
import { detectCommands } from '../../checks/detect.ts';
import { checkLayer } from '../../config/layer.ts';
import { merge } from '../../config/load.ts';
import { type Config, configSchema } from '../../config/schema.ts';
import { attachmentIds } from '../../core/base/attachments.ts';
import { runBranch } from '../../core/base/branches.ts';
import { InputError } from '../../core/base/errors.ts';
import type { Project } from '../../core/base/project.ts';
import { rolesSchema } from '../../core/base/settings.ts';
import { paragraphs, quote } from '../../core/base/text.ts';
import { content } from '../../core/commands/command.ts';
import type { Event } from '../../core/events/event.ts';
import type { Kind } from '../../core/kind.ts';
import { warned } from '../../core/rules/inbox.ts';
import { PLAN_REVIEW_MODES } from '../../core/state/plan-review.ts';
import type { Run } from '../../core/state/run.ts';
import { createBranch, openRepository } from '../../git/repository.ts';
import { gitSettings } from '../../git/settings.ts';
import type { RunRequest } from '../../kinds/definition.ts';
import { fold, kindFor } from '../../kinds/kinds.ts';
import { statUserPath } from '../../processes/user-path.ts';
import { keepAttachments, requestAttached } from '../attachments.ts';
import { pullRequestSchema } from '../pull-requests/options.ts';
import type { Services } from '../services.ts';
import { absolutePath as path } from './absolute-path.ts';
import { configure } from './configure.ts';
import { type ForgeServices, fetchIssue, requestPullRequest } from './forge.ts';
import { readSource, readText } from './source.ts';

export const startSchema = z
  .strictObject({
    project: path,
    task: content.refine((text) => text.trim() !== '', 'Say what should be done').optional(),
    prd: path.optional(),
    /** A checklist, a PRD or a workflow. */
    plan: path.optional(),
    /** Which list of a Task Master file to run. */
    tag: z.string().min(1).max(200).optional(),
    /** With false, the file runs by its own order, and the reviewers' verdicts decide. */
    planner: z.boolean().optional(),
    /** The branch, tag or commit to start from. By default it is the one that is checked out. */
    base: z.string().trim().min(1).max(1000).optional(),
    /** How the user gets to review the plan. By default the work starts at once. */
    reviewPlan: z.enum(PLAN_REVIEW_MODES).optional(),
    /** The number or link of an issue to take the request from. A `task` is added to it. */
    issue: z.union([z.string().trim().min(1).max(2000), z.int().min(1).transform(String)]).optional(),
    /** Opens a pull request when the run has finished. */
    pr: z.union([z.boolean(), pullRequestSchema]).optional(),
    /** With a `task`, any of these has a planner write a PRD first. */
    roles: rolesSchema.strict().optional(),
    context: z.array(path).max(20).optional(),
    /** The ids of uploads. */
    attachments: attachmentIds,
    config: z.record(z.string(), z.unknown()).optional(),
    configFile: path.optional(),
    attended: z.boolean().optional(),
  })
  .refine(
    ({ task, issue, prd, plan }) => [task ?? issue, prd, plan].filter((job) => job !== undefined).length === 1,
    'Give one of task, issue, prd and plan',
  );
export type StartRequest = z.infer<typeof startSchema>;

/** Characters that are easily confused, such as `l` and `1`, are left out. */
const ID_LETTERS = 'abcdefghjkmnpqrstuvwxyz';
const ID_CHARACTERS = `${ID_LETTERS}23456789`;

const randomOf = (characters: string) => characters.charAt(randomInt(characters.length));

/** Starts with a letter, so that nothing takes it for a number. */
const newRunId = () => randomOf(ID_LETTERS) + Array.from({ length: 5 }, () => randomOf(ID_CHARACTERS)).join('');

/** A folder that need not be a repository. */
export function plainProject(dir: string): Project {
  if (!statUserPath(dir)?.isDirectory())
    throw new InputError(`The folder ${dir} does not exist. Name another with --project.`);
  return { root: realpathSync(dir), subdir: '', gitDir: '' };
}

/** The file's path from the top of the repository, if that commit has it. */
async function trackedPath(project: Project, commit: string, file: string): Promise<string | undefined> {
  const path = relative(project.root, file).replaceAll(sep, '/');
  const { git } = await gitSettings(project);
  return path.startsWith('../') || isAbsolute(path) || !(await git.hasPath(commit, path)) ? undefined : path;
}

/** Reads the files that a request names, and its settings. */
async function readRequest(given: StartRequest, config: unknown): Promise<RunRequest> {
  const { task, prd, plan, tag, planner, context = [] } = given;
  const file = prd ?? plan;
  const source =
    file === undefined ? undefined : await readSource(file, prd && planner !== false ? 'prd' : 'plan', tag);
  if (!source && tag !== undefined) throw new InputError('A tag chooses a list in a Task Master file. Name that file.');
  if (planner === false && !source) throw new InputError('Only a PRD or a plan can run without a planner, not a task.');
  if (planner === false && source?.kind === 'prd' && source.prd.stories.length === 0)
    throw new InputError(`${file} has no stories that could be made out, so it can't run without a planner.`);
  const asked = configSchema.parse(checkLayer('The request', config).layer);
  return {
    task,
    source,
    withoutPlanner: planner === false,
    context: paragraphs(...context.map((path) => quote(path, readText(path)))),
    namesRoles: Object.keys(asked.roles).length > 0 || asked.limits.rounds !== undefined,
  };
}

/** Reads the request's files and the repository, as starting a run does, but changes nothing. */
export async function inspectRequest(given: StartRequest, services?: ForgeServices) {
  const config = given.roles ? merge(given.config ?? {}, { roles: given.roles }) : given.config;
  const layers = { config, configFile: given.configFile };
  const request = await readRequest(given, config);
  if (!kindFor(request).usesRepository) {
    if (given.reviewPlan === 'ask') throw new InputError('A workflow is its own plan. `validate` shows it.');
    if (given.base) throw new InputError('A workflow works on the files as they are, so it takes no base.');
    return {
      request,
      project: plainProject(given.project),
      base: '',
      baseRef: undefined,
      issue: undefined,
      repositoryWarnings: [],
      found: { checks: [] },
      ...layers,
    };
  }
  const {
    project,
    head: base,
    baseRef,
    warnings: repositoryWarnings,
  } = await openRepository(given.project, given.base);
  const [found, tracked] = await Promise.all([
    detectCommands(project, base),
    request.source && trackedPath(project, base, request.source.file),
  ]);
  const issue = given.issue ? await fetchIssue(project, { ...given, issue: given.issue }, services) : undefined;
  // For an issue, this only names the run in lists. Agents are given `run.issue`, quoted as other people's words.
  const task = issue ? paragraphs(issue.title, issue.userWords) : request.task;
  return {
    request: { ...request, task, tracked },
    issue,
    project,
    base,
    baseRef,
    repositoryWarnings,
    found,
    ...layers,
  };
}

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
