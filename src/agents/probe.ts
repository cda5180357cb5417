import { delimiter, resolve } from 'node:path';
import which from 'which';
import { messageOf, ProviderFault } from '../core/errors.ts';
import type { Provider } from '../core/provider.ts';
import type { Processes } from '../processes/processes.ts';
import { argsOf, launch } from './launch.ts';
import type { Choice } from './models.ts';

const PROBE_MS = 30_000;

export interface Probe {
  /** Absent when it is not installed. */
  path?: string;
  version?: string;
  /** `yes` means that it has credentials; only a prompt can tell whether they are still good. */
  signIn: 'yes' | 'no' | 'unknown';
  models: Choice[];
  /** Why it is installed but can't be used, other than being signed out. */
  fault?: string;
}

interface Where {
  env: Record<string, string>;
  cwd: string;
  /** How long it may take to answer. */
  limitMs?: number;
}

function pathOf({ command, env: own }: Provider, { env, cwd }: Where): string | undefined {
  const { PATH, Path, PATHEXT } = { ...env, ...own };
  // Given no path, `which` would search ours.
  const options = { path: PATH || Path || delimiter, pathExt: PATHEXT, nothrow: true } as const;
  return which.sync(/[\\/]/.test(command) ? resolve(cwd, command) : command, options) ?? undefined;
}

/** What the command prints with these arguments, if it ends in time. */
async function printed(provider: Provider, args: string[] | undefined, where: Where, processes: Processes) {
  if (!args) return '';
  const { child, ended } = launch(provider, args, where, processes);
  const timer = setTimeout(child.stop, where.limitMs ?? PROBE_MS);
  let text = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    text = (text + chunk).slice(0, 10_000);
  });
  child.stdin.end();
  await ended;
  clearTimeout(timer);
  await child.stop();
  return text;
}

async function overAcp(provider: Provider, where: Where, processes: Processes): Promise<Probe> {
  const [{ Peer }, { modelsOf }, { offerSchema }, { UNANSWERED }, { startFailure }] = await Promise.all([
    import('./acp/peer.ts'),
    import('./acp/controls.ts'),
    import('./acp/messages.ts'),
    import('./acp/permissions.ts'),
    import('./acp/session.ts'),
  ]);
  const launched = launch(provider, argsOf(provider, {}), where, processes);
  const peer = new Peer(provider, launched, { heard() {}, update() {}, ask: async () => UNANSWERED });
  let version: string | undefined;
  try {
    const offer = await peer.within(where.limitMs ?? PROBE_MS, 'answer', async () => {
      version = (await peer.initialize()).agentInfo?.version;
      return offerSchema.parse(await peer.agent.request('session/new', { cwd: where.cwd, mcpServers: [] }));
    });
    await peer.end('was stopped');
    return { version, signIn: provider.lateSignIn ? 'unknown' : 'yes', models: modelsOf(offer) };
  } catch (error) {
    const failure = await startFailure(peer, provider.name, error);
    if (failure instanceof ProviderFault && failure.kind === 'signed_out') return { version, signIn: 'no', models: [] };
    return { version, signIn: 'unknown', models: [], fault: failure.message };
  }
}

async function oneShot(provider: Provider, where: Where, processes: Processes): Promise<Probe> {
  const text = await printed(provider, provider.versionArgs, where, processes);
  return { version: /\d+\.\d[\w.-]*/.exec(text)?.[0], signIn: 'unknown', models: [] };
}

/** Opens a session and ends it, with no prompt. Never rejects, and leaves no process. */
export async function probe(provider: Provider, where: Where, processes: Processes): Promise<Probe> {
  const path = pathOf(provider, where);
  if (path === undefined) return { signIn: 'unknown', models: [] };
  try {
    return { path, ...(await (provider.oneShot ? oneShot : overAcp)(provider, where, processes)) };
  } catch (error) {
    return { path, signIn: 'unknown', models: [], fault: messageOf(error) };
  }
}
