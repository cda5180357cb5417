import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import AsyncLock from 'async-lock';
import which from 'which';
import { inheritedFrom } from '../agents/environment.ts';
import { describeExit } from '../agents/launch.ts';
import { loadConfig } from '../config/load.ts';
import { adapterFolder, adapterScript } from '../config/locate.ts';
import { statePaths } from '../config/paths.ts';
import { providerIds, providerNamed } from '../config/providers.ts';
import { InputError } from '../core/base/errors.ts';
import { clip, lines, listed } from '../core/base/text.ts';
import { Processes } from '../processes/processes.ts';
import { type Adapter, packageSpec } from '../protocol/adapter.ts';
import { lockStateDir } from '../store/lock.ts';

const COMMAND_MINUTES = 10;
const LOCK_RETRY_MS = 200;

/** These also override the user's own npm settings, whose registry, proxy and credentials still apply. */
const NPM_FLAGS = [
  // The optional packages are copies of the CLI, of 300 MB and more. The adapters never load their peer packages.
  '--omit=optional',
  '--legacy-peer-deps',
  '--ignore-scripts',
  // Claude's adapter declares Node 22, and works on 20.19.
  '--engine-strict=false',
  '--loglevel=error',
  '--global=false',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
];

/** A file lock does not keep apart two holders in one process. */
const inThisProcess = new AsyncLock();

interface Job {
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** The folder of the lock, the process records and the unfinished install. */
  workDir: string;
  processes: Processes;
}

/** Runs a command to its end. Returns what went wrong, if anything did. */
async function faultOf(command: string, args: string[], { env, signal, workDir, processes }: Job) {
  signal.throwIfAborted();
  const child = processes.spawn(command, args, { cwd: workDir, env: inheritedFrom(env) });
  const timeout = AbortSignal.timeout(COMMAND_MINUTES * 60_000);
  const stop = () => void child.stop();
  for (const cause of [signal, timeout]) cause.addEventListener('abort', stop);
  child.stdin.end();
  child.stdout.resume();
  const [exit, stderr] = await Promise.all([child.exited, text(child.stderr)]);
  for (const cause of [signal, timeout]) cause.removeEventListener('abort', stop);
  await child.stop();
  signal.throwIfAborted();
  if (exit.code === 0) return undefined;
  const what = timeout.aborted ? `took over ${COMMAND_MINUTES} minutes` : describeExit(exit);
  return lines(`${what}.`, clip(stderr.trim(), 1500));
}

/** To print its version, an adapter loads all its modules. */
const startFault = (adapter: Adapter, folder: string, job: Job) =>
  faultOf(process.execPath, [adapterScript(adapter, folder), '--version'], job);

async function download(adapter: Adapter, folder: string, job: Job): Promise<void> {
  const spec = packageSpec(adapter);
  const npm = which.sync('npm', { nothrow: true, path: job.env.PATH ?? job.env.Path });
  if (!npm) throw new InputError(`Installing ${spec} needs npm, which is not on the PATH. It comes with Node.js.`);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  const npmFault = await faultOf(npm, ['install', '--prefix', folder, ...NPM_FLAGS, spec], job);
  if (npmFault) {
    const advice = 'Nothing was installed. Check your network and `npm config get registry`, then try again.';
    throw new InputError(lines(`Could not install ${spec}: npm ${npmFault}`, advice));
  }
  const fault = await startFault(adapter, folder, job);
  if (fault) throw new InputError(`${spec} was not kept, because on Node ${process.versions.node} it ${fault}`);
}

/** The adapter gets its real folder by one rename, once it has started, so nobody ever finds half of it. */
async function installAlone(adapter: Adapter, folder: string, job: Job): Promise<boolean> {
  const unfinished = join(job.workDir, 'unfinished');
  const discard = (path: string) => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  // An install that was killed may have left npm running, and its files.
  await job.processes.reap();
  discard(unfinished);
  if (existsSync(folder) && !(await startFault(adapter, folder, job))) return false;
  try {
    await download(adapter, unfinished, job);
    discard(folder);
    mkdirSync(dirname(folder), { recursive: true });
    renameSync(unfinished, folder);
    return true;
  } finally {
    discard(unfinished);
  }
}

async function waitForLock(dir: string, signal: AbortSignal): Promise<() => void> {
  for (;;) {
    const unlock = lockStateDir(dir);
    if (unlock) return unlock;
    await sleep(LOCK_RETRY_MS, undefined, { signal });
  }
}

/**
 * Installs an adapter into the state folder, or replaces a copy there that does not start. `changed` is false if a
 * working copy was there. Installs take turns, also between processes. Call it only when a person has agreed.
 */
export function installAdapter(adapter: Adapter, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  const workDir = join(statePaths(env).adapters, '.install');
  const folder = adapterFolder(adapter, env);
  const job = { env, signal, workDir, processes: new Processes(join(workDir, 'processes')) };
  return inThisProcess.acquire(workDir, async () => {
    const unlock = await waitForLock(workDir, signal);
    const changed = await installAlone(adapter, folder, job).finally(unlock);
    return { package: packageSpec(adapter), folder, changed };
  });
}

/** Throws with advice if the provider has no adapter that Flightdeck could install. */
export function adapterOf(id: string, env: NodeJS.ProcessEnv): Adapter {
  const { config } = loadConfig({ env });
  const ids = providerIds(config);
  const provider = ids.includes(id) ? providerNamed(config, id) : undefined;
  if (provider?.adapter) return provider.adapter;
  const adapted = listed(ids.filter((each) => providerNamed(config, each).adapter));
  const advice = provider?.install ? ` To install ${provider.name}: ${provider.install}` : '';
  throw new InputError(`There is no adapter for "${id}". These providers have one: ${adapted}.${advice}`);
}
