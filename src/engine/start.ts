import { randomInt } from 'node:crypto';
import { z } from 'zod';
import { detectCommands } from '../checks/detect.ts';
import { checkLayer } from '../config/layer.ts';
import { loadConfig, merge } from '../config/load.ts';
import { findProvider } from '../config/providers.ts';
import { type Config, configSchema } from '../config/schema.ts';
import { readSkills } from '../config/skills.ts';
import { InputError, messageOf } from '../core/base/errors.ts';
import { dirOf, type Project } from '../core/base/project.ts';
import { workerRoles } from '../core/base/roles.ts';
import { rolesSchema, settingsSchema } from '../core/base/settings.ts';
import { content } from '../core/commands/command.ts';
import { fold } from '../core/events/event.ts';
import { runBranch } from '../core/rules/lifecycle.ts';
import { parseReviewer } from '../core/state/roster.ts';
import type { Run } from '../core/state/run.ts';
import { createBranch, openRepository } from '../git/repository.ts';
import { providersIn } from '../kinds/workflow/agents.ts';
import type { Plan } from '../plans/workflow-schema.ts';
import { absolutePath as path } from './absolute-path.ts';
import { plainProject } from './flow.ts';
import { customRoles } from './instructions.ts';
import { type Job, openingOf, trackedPath, warned } from './opening.ts';
import { buildRoster, providersNamed } from './roster.ts';
import type { Services } from './services.ts';
import { readSource } from './source.ts';

export interface Layers {
  /** The user's configuration file, where the caller's is not the owner's. */
  configFile?: string;
  /** Settings laid over the files. */
  config?: unknown;
}

export const startSchema = z
  .strictObject({
    project: path,
    task: content.refine((text) => text.trim() !== '', 'Say what should be done').optional(),
    prd: path.optional(),
    /** A checklist, a PRD or a workflow. */
    plan: path.optional(),
    /** With a `task`, any of these has a planner write a PRD first. */
    roles: rolesSchema.strict().optional(),
    context: z.array(path).max(20).optional(),
    config: z.record(z.string(), z.unknown()).optional(),
    configFile: path.optional(),
    attended: z.boolean().optional(),
  })
  .refine(
    ({ task, prd, plan }) => [task, prd, plan].filter((job) => job !== undefined).length === 1,
    'Give one of task, prd and plan',
  );
export type StartRequest = z.infer<typeof startSchema>;

const ID_LETTERS = 'abcdefghjkmnpqrstuvwxyz23456789';

/** Starts with a letter, so that nothing takes it for a number. */
const newRunId = () =>
  Array.from({ length: 6 }, (_, i) => ID_LETTERS[randomInt(i === 0 ? 23 : ID_LETTERS.length)]).join('');

/** Reads the configuration from the user's checkout, never from the crew's work, and makes sure that an agent can start. */
export async function configure(
  services: Services,
  project: Project,
  { configFile, config: overrides }: Layers,
  { kind, base, shared, plan }: Pick<Run, 'kind' | 'base'> & { shared?: boolean; plan?: Plan },
) {
  const { env, listings, remote, secrets } = services;
  const projectDir = dirOf(project);
  const { config, warnings } = loadConfig({ env, projectDir, userFile: configFile, overrides });
  for (const entry of Object.values(config.providers)) secrets.learn(entry.env ?? {});
  for (const server of Object.values(config.mcpServers).flatMap((named) => Object.values(named)))
    secrets.learn({ ...server.env, ...server.headers });
  const roles = customRoles(services, projectDir);
  const ids = workerRoles(roles).map(({ id }) => id);
  const stranger = config.review.reviewers.find((seat) => !ids.includes(parseReviewer(seat).role));
  if (stranger !== undefined) {
    throw new InputError(`review.reviewers names "${stranger}", which is no role. The roles are: ${ids.join(', ')}.`);
  }
  const named = kind === 'prd' ? providersNamed(config) : [];
  await remote.join(config.cluster);
  const inOneFolder = kind === 'workflow' || (shared ?? config.workspace.mode === 'shared');
  const obstacle = await remote.obstacle(project, base, inOneFolder);
  for (const id of named) remote.provider(config, id, obstacle);
  for (const [id, nodeId] of plan ? providersIn(plan) : []) {
    try {
      findProvider(config, id, env);
    } catch (error) {
      throw new InputError(`The node ${nodeId} asks for the runner cli-${id}. ${messageOf(error)}`);
    }
  }
  const provider = remote.provider(config, undefined, obstacle).id;
  const { troupe, warnings: remarks } = await buildRoster({
    config,
    env,
    listings,
    roles,
    provider,
    remote: obstacle ? [] : remote.offered(),
  });
  if (obstacle) {
    troupe.homebound = true;
    remarks.push(obstacle);
  }
  return {
    config,
    warnings: [...warnings, ...remarks, ...readSkills(project).faults].map(warned),
    recorded: { settings: settingsSchema.parse(config), provider, troupe, overrides },
  };
}

/** Reads all that a request names, and starts nothing. */
export async function survey({
  task,
  prd,
  plan,
  context,
  roles,
  config: given,
  configFile,
  project: dir,
}: StartRequest) {
  const config = roles ? merge(given ?? {}, { roles }) : given;
  const file = prd ?? plan;
  const source = file === undefined ? undefined : await readSource(file, prd ? 'prd' : 'plan');
  const asked = configSchema.parse(checkLayer('The request', config).layer);
  const planned = source !== undefined || Object.keys(asked.roles).length > 0 || asked.limits.rounds !== undefined;
  const job: Job = { task, source, context, planned };
  if (source?.kind === 'workflow') {
    const idle = Object.keys(roles ?? {}).length + (context?.length ?? 0) > 0;
    const remarks = idle ? ['Roles and context files are not used: the plan names each model and file.'] : [];
    const bare = { base: '', remarks, found: { checks: [] }, tracked: undefined };
    return { job, kind: 'workflow' as const, project: plainProject(dir), ...bare, config, configFile };
  }
  const { project, head: base, warnings: remarks } = await openRepository(dir);
  const [found, tracked] = await Promise.all([
    detectCommands(project, base),
    source && trackedPath(project, base, source.file),
  ]);
  return {
    job,
    kind: planned ? ('prd' as const) : ('crew' as const),
    project,
    base,
    remarks,
    found,
    tracked,
    config,
    configFile,
  };
}

export async function createRun(services: Services, request: StartRequest): Promise<{ run: Run; config: Config }> {
  const { job, kind, project, base, remarks, found, tracked, ...layers } = await survey(request);
  const plan = job.source?.kind === 'workflow' ? job.source.plan : undefined;
  const { config, warnings, recorded } = await configure(services, project, layers, { kind, base, plan });

  let runId = newRunId();
  while (services.journal.has(runId)) runId = newRunId();
  const events = [
    ...openingOf({ runId, project, base, ...recorded }, found, job, tracked),
    ...warnings,
    ...remarks.map(warned),
  ];
  if (!plan) await createBranch(project, runBranch(runId), base);
  return { run: fold(services.journal.append(runId, 0, Date.now(), events)), config };
}
