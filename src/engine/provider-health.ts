import { type ProbeOptions, probe, versionOf } from '../agents/probe.ts';
import { adapterOffer, locate, locateCli } from '../config/locate.ts';
import { providerNamed } from '../config/providers.ts';
import type { Config } from '../config/schema.ts';
import type { Processes } from '../processes/processes.ts';
import { type AdapterOffer, installCommand, packageSpec } from '../protocol/adapter.ts';
import type { Provider } from '../protocol/provider.ts';

export interface ProviderHealth {
  id: string;
  name: string;
  /** `installed`: it answers, but only a prompt would show whether it is signed in. */
  status: 'signed_in' | 'installed' | 'signed_out' | 'broken' | 'needs_adapter' | 'missing';
  /** The command that the user has installed, and its version. */
  path?: string;
  version?: string;
  /** The package in the state folder that drives that command. */
  adapter?: string;
  /** Set with `needs_adapter`. */
  offer?: AdapterOffer;
  /** The model that it uses unless another is chosen. */
  model?: string;
  models: string[];
  fault?: string;
  /** What to do about the fault. */
  cure?: string;
  /** What it does without asking, whatever the permission rules say. */
  permissionGap?: string;
}

interface Examination {
  config: Config;
  env: NodeJS.ProcessEnv;
  probeOptions: ProbeOptions;
  processes: Processes;
}

type Findings = Omit<ProviderHealth, 'id' | 'name'>;

const STATUS = { yes: 'signed_in', no: 'signed_out', unknown: 'installed' } as const;

/** `install` is the command that installs what was probed, where we know it. */
function adviceFor(status: Findings['status'], { id, command, args, login }: Provider, install: string | undefined) {
  if (status === 'signed_out') return login ? `Sign in: ${login}` : `Sign in to it, or set providers.${id}.env.`;
  if (status !== 'broken') return undefined;
  if (install) return `Install it again: ${install}`;
  return `Check providers.${id}: \`${[command, ...args].join(' ')}\` must start an ACP agent, unless oneShot is set.`;
}

async function probed(provider: Provider, { probeOptions, processes }: Examination): Promise<Findings> {
  const { signIn, models, ...found } = await probe(provider, probeOptions, processes);
  const status = found.fault ? 'broken' : STATUS[signIn];
  return { status, ...found, models: models.map((model) => model.id), permissionGap: provider.permissionGap };
}

/** Examines the user's CLI together with the adapter in the state folder, and tells which of the two to mend. */
async function examineAdapted(provider: Provider, cli: string, examination: Examination): Promise<Findings> {
  const { id, adapter, install } = provider;
  const [found, version] = await Promise.all([
    probed(provider, examination),
    versionOf(provider, cli, examination.probeOptions, examination.processes),
  ]);
  const tested = adapter?.cli.tested ?? '';
  const isOlder = version !== undefined && version.localeCompare(tested, 'en', { numeric: true }) < 0;
  const update = `It is older than ${tested}, which its adapter was tested with. Update it: ${install}`;
  const advice = adviceFor(found.status, provider, version ? installCommand(id) : install);
  const cure = isOlder && found.status !== 'signed_out' ? update : advice;
  return { ...found, path: cli, version, adapter: adapter && packageSpec(adapter), cure };
}

async function examineAbsent(provider: Provider, install: string | undefined, examination: Examination) {
  const { env, probeOptions, processes } = examination;
  const [path, offer] = [locateCli(provider, env), adapterOffer(provider, env)];
  if (!path || !offer) {
    const cure = install ?? `Install ${provider.command}, or mend providers.${provider.id}.command.`;
    return { status: 'missing', models: [], cure } satisfies Findings;
  }
  const version = await versionOf(provider, path, probeOptions, processes);
  const cure = `Install its adapter: ${installCommand(provider.id)}`;
  return { status: 'needs_adapter', path, version, offer, models: [], cure } satisfies Findings;
}

/** Finds out whether a provider is installed and signed in, and what would mend it. It sends no prompt. */
export async function examineProvider(id: string, examination: Examination): Promise<ProviderHealth> {
  const { config, env } = examination;
  const provider = providerNamed(config, id);
  const { name, adapter } = provider;
  const install = config.providers[id]?.command === undefined ? provider.install : undefined;
  const located = locate(provider, env);
  if (!located) return { id, name, ...(await examineAbsent(provider, install, examination)) };
  if (located.cli) return { id, name, ...(await examineAdapted(located.provider, located.cli, examination)) };
  const found = await probed(located.provider, examination);
  const cure = adviceFor(found.status, provider, adapter ? `npm install -g ${packageSpec(adapter)}` : install);
  return { id, name, path: located.provider.command, ...found, cure };
}
