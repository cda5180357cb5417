import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { detectCommands } from '../../checks/detect.ts';
import { checkLayer } from '../../config/layer.ts';
import { merge } from '../../config/load.ts';
import { configSchema } from '../../config/schema.ts';
import { InputError } from '../../core/base/errors.ts';
import type { Project } from '../../core/base/project.ts';
import { paragraphs, quote } from '../../core/base/text.ts';
import { openRepository } from '../../git/repository.ts';
import { gitSettings } from '../../git/settings.ts';
import type { RunRequest } from '../../kinds/definition.ts';
import { kindFor } from '../../kinds/kinds.ts';
import { whyNoFolder } from '../../processes/user-path.ts';
import { type ForgeServices, fetchIssue } from './forge.ts';
import { readSource, readText } from './source.ts';
import type { StartRequest } from './start-request.ts';

/** A folder that need not be a repository. */
export function plainProject(dir: string): Project {
  const problem = whyNoFolder(dir);
  if (problem) throw new InputError(`${problem} Name another.`);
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
