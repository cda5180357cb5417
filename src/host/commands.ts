import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { withoutForgeTokens } from '../agents/environment.ts';
import { createEnvironment, environmentOf } from '../checks/environment.ts';
import { keepPnpmStore } from '../checks/pnpm-store.ts';
import { reportVariables } from '../checks/reports/variables.ts';
import { toolchainFiles } from '../checks/toolchain-files.ts';
import type { Workdir } from '../checks/workdir.ts';
import type { Failure } from '../core/base/outcomes.ts';
import { removeAll } from '../git/files.ts';
import { type Env, type Git, withoutRepositoryVariables } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';
import type { SandboxView } from '../permissions/paths.ts';
import type { ConfinedSpawn, Processes, ProcessOptions } from '../processes/processes.ts';
import type { Sandbox } from '../processes/sandbox/sandbox.ts';
import { type Logged, runLogged } from '../processes/shell.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { confinementOf } from './confinement.ts';
import type { Folders } from './folders.ts';
import type { Place } from './host.ts';

export type Job = Omit<Logged, keyof ProcessOptions | 'log' | 'secrets'>;

/** Runs set-up, checks and hooks in worktrees, and builds the environment that they and the agents get there. */
export class Commands {
  readonly folders: Folders;
  readonly secrets: Secrets;
  /** What every process inherits. */
  readonly env: Env;
  readonly #processes: Processes;
  readonly #sandbox: Sandbox;
  readonly #ports = new Map<string, number>();
  /** For each worktree, the state of the provider whose agent was last started there. */
  readonly #providerStates = new Map<string, string[]>();
  #logCount = 0;

  constructor(folders: Folders, env: Env, processes: Processes, secrets: Secrets, sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.folders = folders;
    this.secrets = secrets;
    this.env = withoutRepositoryVariables(env);
    this.#processes = processes;
  }

  async envOf(place: Place): Promise<Env> {
    const env = await this.#userEnvOf(place);
    return place.plain ? env : environmentOf(this.#workdirOf(place), env);
  }

  /** Makes what the worktree's toolchains need before set-up, such as a Python environment. */
  async createEnvironment(place: Place, git: Git, job: Pick<Job, 'limitMs' | 'signal'>): Promise<Failure | undefined> {
    const env = await this.#userEnvOf(place);
    const dir = this.#workdirOf(place);
    const files = await toolchainFiles(git);
    if (await this.isSandboxed(place)) keepPnpmStore(dir, files, env);
    return createEnvironment(dir, files, env, (argv) =>
      this.#runWith(env, place, { ...job, stage: 'setup', command: argv.join(' '), argv }),
    );
  }

  /** Deletes the environment with all that has been installed in it. Caches stay. */
  async removeEnvironment(place: Place): Promise<void> {
    // The folder itself stays, since a running agent's sandbox would not see a new one.
    const { toolsDir } = this.#workdirOf(place);
    for (const name of existsSync(toolsDir) ? readdirSync(toolsDir) : []) await removeAll(join(toolsDir, name));
  }

  /** Whether what runs in that place is in a sandbox. */
  isSandboxed(place: Place): Promise<boolean> {
    return this.#sandbox.confines(place.sandbox);
  }

  /** What the permission policy needs to know of the place's sandbox. Undefined if nothing is confined there. */
  async sandboxViewOf(place: Place): Promise<SandboxView | undefined> {
    if (!place.sandbox || !(await this.isSandboxed(place))) return undefined;
    const confinement = await confinementOf(place, place.sandbox, this.folders);
    const providerState = this.#providerStates.get(this.folders.rootOf(place));
    return {
      coverageOf: this.#sandbox.coverageFor({ ...confinement, providerState }),
      exists: existsSync,
      pythonEnvironment: (await this.envOf(place)).VIRTUAL_ENV,
    };
  }

  /** Starts processes in the place's sandbox, if it has one. An agent may also write its provider's state. */
  async sandboxOf(place: Place, providerState?: string[]): Promise<ConfinedSpawn | undefined> {
    if (!place.sandbox) return undefined;
    const confinement = await confinementOf(place, place.sandbox, this.folders);
    if (providerState) this.#providerStates.set(this.folders.rootOf(place), providerState);
    this.#sandbox.hide(this.folders.workFolder);
    return this.#sandbox.spawnFor({ ...confinement, providerState });
  }

  /** Makes the folders that are filled later. A sandbox shows only those that exist when it starts. */
  makeOwnFolders(place: Place): void {
    const { toolsDir, cacheDir } = this.#workdirOf(place);
    const dirs = place.plain ? [] : [toolsDir, cacheDir];
    for (const dir of [...dirs, this.folders.logsOf(place)]) mkdirSync(dir, { recursive: true, mode: 0o700 });
  }

  /** Frees the port, the environment and the caches of a worktree that has been removed. */
  async release(place: Place): Promise<void> {
    this.#ports.delete(this.folders.rootOf(place));
    this.#providerStates.delete(this.folders.rootOf(place));
    const { toolsDir, cacheDir } = this.#workdirOf(place);
    await Promise.all([removeAll(toolsDir), removeAll(cacheDir)]);
  }

  /** Returns the command's failure, if it fails. `variables` are added to its environment. */
  async run(place: Place, job: Job, variables: Env = {}): Promise<Failure | undefined> {
    return this.#runWith({ ...(await this.envOf(place)), ...variables }, place, job);
  }

  /** As `run`, for a program of our own choosing that needs our folders, and so runs outside the sandbox. */
  async runOwn(place: Place, job: Job): Promise<Failure | undefined> {
    return this.#runWith(this.env, { ...place, sandbox: undefined }, job);
  }

  /** Runs one of the project's checks. Returns its log, whether or not it fails. */
  async check(place: Place, job: Omit<Job, 'stage'>): Promise<{ failure?: Failure; log: string }> {
    const inherited = await this.envOf(place);
    const env = { CI: 'true', ...inherited, ...reportVariables(inherited) };
    const log = this.#newLog(place, 'check');
    return { failure: await this.#runWith(env, place, { ...job, stage: 'check' }, log), log };
  }

  #workdirOf(place: Place): Workdir {
    const { root, dataDir } = this.folders.locationOf(place);
    const [toolsDir, cacheDir] = [join(dataDir, 'tools'), join(dataDir, 'cache')];
    return { project: place.project, root, cwd: this.folders.cwdOf(place), toolsDir, cacheDir };
  }

  async #userEnvOf(place: Place): Promise<Env> {
    const extraEnv = place.plain ? {} : (await gitSettings(place.project)).extraEnv;
    const env = place.usesForge ? withoutForgeTokens(this.env) : this.env;
    return { ...env, ...extraEnv, PWD: this.folders.cwdOf(place), PORT: String(await this.#portOf(place)) };
  }

  /** Each worktree has a port of its own for as long as it exists. */
  async #portOf(place: Place): Promise<number> {
    const root = this.folders.rootOf(place);
    const port = this.#ports.get(root) ?? (await getPort({ host: '127.0.0.1', exclude: this.#ports.values() }));
    this.#ports.set(root, port);
    return port;
  }

  #newLog(place: Place, stage: Job['stage']): string {
    const name = `${place.name}-${stage}-${Date.now().toString(36)}-${++this.#logCount}.log`;
    return join(this.folders.logsOf(place), name);
  }

  async #runWith(env: Env, place: Place, job: Job, log = this.#newLog(place, job.stage)): Promise<Failure | undefined> {
    // The user's own hooks often act on their checkout, so only the strict mode confines them.
    const isConfined = job.stage !== 'hook' || place.sandbox?.mode === 'strict';
    this.makeOwnFolders(place);
    return runLogged(this.#processes, {
      ...job,
      sandbox: isConfined ? await this.sandboxOf(place) : undefined,
      log,
      cwd: job.stage === 'commit' ? this.folders.rootOf(place) : this.folders.cwdOf(place),
      secrets: this.secrets,
      env,
    });
  }
}
