import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import which from 'which';
import type { Adapter, AdapterOffer } from '../protocol/adapter.ts';
import type { Provider } from '../protocol/provider.ts';
import { statePaths } from './paths.ts';

/** Each version has its own folder, so an upgrade does not disturb the agents that are running. */
export const adapterFolder = (adapter: Adapter, env: NodeJS.ProcessEnv): string =>
  join(statePaths(env).adapters, basename(adapter.package), adapter.version);

export const adapterScript = (adapter: Adapter, folder: string): string =>
  join(folder, 'node_modules', adapter.package, adapter.script);

/** On Windows the result may be a `.cmd` shim. */
function absolutePathOf(command: string, { env: own }: Provider, env: NodeJS.ProcessEnv): string | undefined {
  const path = which.sync(command, { nothrow: true, path: own.PATH ?? env.PATH ?? env.Path, pathExt: env.PATHEXT });
  return path ? resolve(path) : undefined;
}

/** The path of the CLI that the provider's adapter would drive. */
export function locateCli(provider: Provider, env: NodeJS.ProcessEnv): string | undefined {
  if (!provider.adapter) return undefined;
  const { variable, command } = provider.adapter.cli;
  return absolutePathOf(provider.env[variable] || env[variable] || command, provider, env);
}

export interface Located {
  /** The provider, ready to be started from any folder. */
  provider: Provider;
  /** The user's own CLI, if it is driven by the adapter in the state folder. */
  cli?: string;
}

/** Finds a provider's command on the PATH, or else its adapter in the state folder together with its CLI. */
export function locate(provider: Provider, env: NodeJS.ProcessEnv): Located | undefined {
  const command = absolutePathOf(provider.command, provider, env);
  if (command) return { provider: { ...provider, command } };
  const { adapter } = provider;
  const cli = locateCli(provider, env);
  if (!adapter || !cli) return undefined;
  const script = adapterScript(adapter, adapterFolder(adapter, env));
  if (!existsSync(script)) return undefined;
  // Our own Node runs it, since a version manager might give a project's folder an older one.
  const start = { command: process.execPath, args: [script, ...provider.args] };
  const own = { ...provider.env, [adapter.cli.variable]: cli };
  return { provider: { ...provider, ...start, env: own, login: adapter.cli.login }, cli };
}

/** Returns undefined unless the adapter is all that the provider lacks. */
export function adapterOffer(provider: Provider, env: NodeJS.ProcessEnv): AdapterOffer | undefined {
  const { id, name, adapter } = provider;
  if (!adapter || !locateCli(provider, env) || locate(provider, env)) return undefined;
  return { provider: id, name, adapter, folder: adapterFolder(adapter, env) };
}

/** Whether the provider lacks only its adapter, and had one before Flightdeck was upgraded. */
export function hasOutdatedAdapter(provider: Provider, env: NodeJS.ProcessEnv): boolean {
  const offer = adapterOffer(provider, env);
  return offer !== undefined && existsSync(dirname(offer.folder));
}
