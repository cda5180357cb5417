import { appendFileSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { extname } from 'node:path';
import which from 'which';
import { statePaths } from '../../config/paths.ts';
import { PRESETS } from '../../config/presets.ts';
import type { Coverage, SandboxSettings } from '../../core/base/sandbox.ts';
import { log } from '../../log/log.ts';
import type { ConfinedSpawn, Spawn } from '../processes.ts';
import {
  CREDENTIALS,
  expandPaths,
  GIT_CONFIG_FILE,
  GIT_CONFIG_FOLDER,
  PACKAGE_CACHES,
  TEMPORARY_FOLDERS,
} from './locations.ts';
import { findMechanism, type Mechanism } from './mechanism.ts';
import { accessTo, type PathRule, resolveRules, rulesFor } from './path-rules.ts';

/** The paths that are particular to one process. */
export interface Confinement {
  settings: SandboxSettings;
  /** The folders that it works in. */
  writable: string[];
  /** What it may read but not change in any mode, such as the user's checkout. */
  readOnly: string[];
  /** For an agent, where its provider keeps its state. */
  providerState?: string[];
}

/** Only what exists can be given a rule. What we can't make, a sandboxed process can't make either. */
function makeIfMissing(paths: string[], make: (path: string) => void): string[] {
  for (const path of paths.filter((each) => !existsSync(each))) {
    try {
      make(path);
    } catch (error) {
      log.error('making a path for the sandbox failed', error, { path });
    }
  }
  return paths;
}

const makeFolders = (paths: string[]) => makeIfMissing(paths, (path) => mkdirSync(path, { recursive: true }));
const makeFiles = (paths: string[]) => makeIfMissing(paths, (path) => appendFileSync(path, ''));

/** The sandbox of one machine. It knows what each mode protects there. */
export class Sandbox {
  readonly #env: NodeJS.ProcessEnv;
  /** Flightdeck's own files, which no sandboxed process may read. */
  readonly #hidden = new Set<string>();
  #mechanism?: Promise<Mechanism>;

  constructor(env: NodeJS.ProcessEnv) {
    const { stateDir, database, userConfig } = statePaths(env);
    this.#env = env;
    this.hide(stateDir, userConfig, ...['', '-wal', '-shm'].map((suffix) => database + suffix));
  }

  hide(...paths: (string | undefined)[]): void {
    for (const path of paths) if (path) this.#hidden.add(path);
  }

  /** Tries a forbidden write. Returns why the sandbox does not work here, with the cure, or undefined if it does. */
  async prove(): Promise<string | undefined> {
    const mechanism = await findMechanism(this.#env);
    // Runs that are under way must stay confined, whatever a later trial shows.
    if (!(await this.#mechanism)?.confine) this.#mechanism = Promise.resolve(mechanism);
    return mechanism.problem;
  }

  /** Whether processes with these settings are confined on this machine. */
  async confines(settings: SandboxSettings | undefined): Promise<boolean> {
    return settings !== undefined && (await this.#knownMechanism()).confine !== undefined;
  }

  /** Returns undefined if the sandbox does not work here and only the default asks for it. */
  async spawnFor(confinement: Confinement): Promise<ConfinedSpawn | undefined> {
    const { confine, problem } = await this.#knownMechanism();
    if (confine) {
      // The rules are worked out for each process, since they hold only for paths that exist.
      const now = () => confine(this.#rules(confinement));
      const start: Spawn = (command, args, options) => now()(command, args, options);
      return Object.assign(start, { prefix: () => now().prefix() });
    }
    const { mode } = confinement.settings;
    if (mode) throw new Error(`sandbox.mode is ${mode}, but the sandbox does not work on this machine: ${problem}`);
    return undefined;
  }

  /** Tells for any real path what a process with this confinement meets when it writes there. */
  coverageFor(confinement: Confinement): (path: string) => Coverage {
    const rules = this.#rules(confinement);
    const scratch = resolveRules([
      ...rulesFor('read', this.#expand(['/', '~'])),
      ...rulesFor('write', [
        ...this.#expand([...TEMPORARY_FOLDERS, ...confinement.settings.write]),
        ...confinement.writable,
      ]),
    ]);
    return (path) => {
      if (accessTo(rules, path) !== 'write') return 'refused';
      return accessTo(scratch, path) === 'write' ? 'scratch' : 'unprotected';
    };
  }

  #knownMechanism(): Promise<Mechanism> {
    this.#mechanism ??= findMechanism(this.#env);
    return this.#mechanism;
  }

  #expand(templates: string[]): string[] {
    return expandPaths(templates, this.#env);
  }

  /** Nothing can be written but package caches, and credentials can't be read. */
  #strictRules(): PathRule[] {
    const isInstalled = (program: string) => which.sync(program, { path: this.#env.PATH, nothrow: true }) !== null;
    const caches = PACKAGE_CACHES.flatMap(({ program, paths }) =>
      isInstalled(program) ? makeFolders(this.#expand(paths)) : this.#expand(paths),
    );
    const providerStates = Object.values(PRESETS).flatMap(({ state = [] }) => state);
    return [
      ...rulesFor('read', this.#expand(['/', '~'])),
      ...rulesFor('write', caches),
      ...rulesFor('none', this.#expand([...CREDENTIALS, ...providerStates])),
    ];
  }

  #rules({ settings, writable, readOnly, providerState = [] }: Confinement): PathRule[] {
    const isStrict = settings.mode === 'strict';
    const ownState = this.#expand(providerState);
    if (isStrict) makeFolders(ownState.filter((path) => extname(path) === ''));
    const gitConfig = [
      ...makeFiles(this.#expand([GIT_CONFIG_FILE])),
      ...makeFolders(this.#expand([GIT_CONFIG_FOLDER])),
    ];
    const given = [
      ...rulesFor('write', this.#expand(TEMPORARY_FOLDERS)),
      ...(isStrict ? this.#strictRules() : []),
      ...rulesFor('write', ownState),
      ...rulesFor('read', [...gitConfig.filter((path) => !path.startsWith('/dev/')), ...readOnly]),
      ...rulesFor('none', [...this.#hidden]),
      ...rulesFor('write', [...writable, ...this.#expand(settings.write)]),
    ];
    const rules = resolveRules(given);
    // `sandbox.read` only reveals what is hidden. It never takes away the right to write.
    const revealed = this.#expand(settings.read).filter(
      (path) => existsSync(path) && accessTo(rules, realpathSync.native(path)) === 'none',
    );
    return revealed.length === 0 ? rules : resolveRules([...given, ...rulesFor('read', revealed)]);
  }
}
