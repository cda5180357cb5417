import { setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { inheritedFrom } from '../agents/environment.ts';
import { detectCommands } from '../checks/detect.ts';
import { check, type Finding, setup } from '../checks/finding.ts';
import { loadConfig } from '../config/load.ts';
import { statePaths } from '../config/paths.ts';
import { findProvider, providerIds } from '../config/providers.ts';
import { type Config, configSchema } from '../config/schema.ts';
import { messageOf } from '../core/base/errors.ts';
import { dirOf } from '../core/base/project.ts';
import { gitVersion, openRepository } from '../git/repository.ts';
import { Processes } from '../processes/processes.ts';
import { AdapterMissing } from '../protocol/adapter.ts';
import { examineProvider, type ProviderHealth } from './provider-health.ts';
import { examineSandbox, type SandboxHealth } from './sandbox-health.ts';

/** The checks and set-up that a run in the current folder would use. */
export interface ProjectHealth {
  dir: string;
  /** What is configured and, where nothing is, what was detected. */
  findings: Finding[];
  /** Programs that detected commands start with, and that are not on the PATH. */
  missing: string[];
  /** Why no run can start here. It is no fault of the installation, so `ok` does not depend on it. */
  fault?: string;
}

export interface Health {
  /** Nothing was found that would keep a run from starting. */
  ok: boolean;
  git: { version?: string; fault?: string };
  config: { file: string; warnings: string[]; fault?: string };
  /** The diagnostic log. The file exists once a command has opened the state folder. */
  log: { file: string };
  sandbox: SandboxHealth;
  project: ProjectHealth;
  /** The provider that a run would use, installed or not. */
  provider?: string;
  providers: ProviderHealth[];
}

export interface ExamineOptions {
  env: NodeJS.ProcessEnv;
  projectDir: string;
  /** How long each provider may take to answer. They are all asked at once. */
  limitMs: number;
  signal: AbortSignal;
}

function tryLoadConfig({ env, projectDir }: ExamineOptions): { config: Config; warnings: string[]; fault?: string } {
  try {
    return loadConfig({ env, projectDir });
  } catch (error) {
    return { config: configSchema.parse({}), warnings: [], fault: messageOf(error) };
  }
}

function defaultProviderId(config: Config, env: NodeJS.ProcessEnv): string | undefined {
  try {
    return findProvider(config, undefined, env).id;
  } catch (error) {
    return error instanceof AdapterMissing ? error.offer.provider : config.provider.id;
  }
}

/** The program that a detected command starts with. A path, such as `./gradlew`, needs no PATH and gives none. */
const programOf = (command: string): string[] => /^\(*(\w+)/.exec(command)?.slice(1) ?? [];

async function examineProject(
  { checks, workspace }: Config,
  { env, projectDir }: ExamineOptions,
): Promise<ProjectHealth> {
  try {
    const { project, head } = await openRepository(projectDir);
    const { findings } = await detectCommands(project, head);
    const detected = findings.filter(({ kind }) => (kind === 'setup' ? workspace.setup : checks) === undefined);
    const configured = [
      ...(workspace.setup ? [setup(workspace.setup, '`workspace.setup` in the configuration')] : []),
      ...(checks ?? []).map((command) => check(command, '`checks` in the configuration')),
    ];
    const programs = detected.filter(({ kind }) => kind !== 'skipped').flatMap(({ command }) => programOf(command));
    const missing = [...new Set(programs)].filter((name) => !which.sync(name, { path: env.PATH, nothrow: true }));
    return { dir: dirOf(project), findings: [...configured, ...detected], missing };
  } catch (error) {
    return { dir: projectDir, findings: [], missing: [], fault: messageOf(error) };
  }
}

async function examineProviders(ids: string[], config: Config, { env, limitMs, signal }: ExamineOptions) {
  // Another process may own the state folder, and in a project's folder an agent would run that project's hooks.
  const scratch = mkdtempSync(join(tmpdir(), 'flightdeck-doctor-'));
  const probeOptions = { env: inheritedFrom(env), cwd: join(scratch, 'work'), limitMs, signal };
  const processes = new Processes(join(scratch, 'processes'));
  mkdirSync(probeOptions.cwd);
  setMaxListeners(0, signal);

  const examineOne = (id: string) => examineProvider(id, { config, env, probeOptions, processes });
  const misconfigured = (id: string, error: unknown): ProviderHealth => {
    return { id, name: id, status: 'broken', models: [], fault: messageOf(error) };
  };
  try {
    return await Promise.all(ids.map((id) => examineOne(id).catch((error) => misconfigured(id, error))));
  } finally {
    await processes.stopAll();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Checks all that a run needs. It sends no prompt, so it costs nothing, and it leaves no process running. */
export async function examine(request: ExamineOptions): Promise<Health> {
  const { config, ...read } = tryLoadConfig(request);
  const provider = defaultProviderId(config, request.env);
  const ids = [...new Set([...providerIds(config), ...(provider ? [provider] : [])])];
  const [git, sandbox, project, providers] = await Promise.all([
    gitVersion().then<Health['git'], Health['git']>(
      (version) => ({ version }),
      (error) => ({ fault: messageOf(error) }),
    ),
    examineSandbox(config.sandbox, request.env),
    examineProject(config, request),
    examineProviders(ids, config, request),
  ]);
  const status = providers.find(({ id }) => id === provider)?.status;
  const ok = !git.fault && !read.fault && !sandbox.stopsRuns && (status === 'signed_in' || status === 'installed');
  const paths = statePaths(request.env);
  return {
    ok,
    git,
    config: { file: paths.userConfig, ...read },
    log: { file: paths.log },
    sandbox,
    project,
    provider,
    providers,
  };
}
