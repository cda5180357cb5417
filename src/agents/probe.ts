import { messageOf, ProviderFault } from '../core/base/errors.ts';
import type { Processes } from '../processes/processes.ts';
import type { Provider } from '../protocol/provider.ts';
import { accountOf, argsOf, endingOf, type Launched, launch } from './launch.ts';
import type { Choice } from './models.ts';
import { inSeconds } from './watchdog.ts';

export interface Probe {
  version?: string;
  /** `yes` means that it has credentials; only a prompt can tell whether they are still good. */
  signIn: 'yes' | 'no' | 'unknown';
  /** The model that it uses unless another is chosen. */
  model?: string;
  models: Choice[];
  /** Why it is installed but can't be used, other than being signed out. */
  fault?: string;
}

interface Where {
  env: Record<string, string>;
  cwd: string;
  /** How long it may take to answer. */
  limitMs: number;
  signal: AbortSignal;
}

const UNKNOWN: Probe = { signIn: 'unknown', models: [] };

function start(provider: Provider, args: string[], where: Where, processes: Processes): Launched {
  where.signal.throwIfAborted();
  const launched = launch(provider, args, where, processes);
  where.signal.addEventListener('abort', () => void launched.child.stop());
  return launched;
}

async function overAcp(provider: Provider, where: Where, processes: Processes): Promise<Probe> {
  const [{ Peer }, { modelOf, modelsOf }, { offerSchema }, { UNANSWERED }, { startFailure }] = await Promise.all([
    import('./acp/peer.ts'),
    import('./acp/controls.ts'),
    import('./acp/messages.ts'),
    import('./acp/permissions.ts'),
    import('./acp/session.ts'),
  ]);
  const launched = start(provider, argsOf(provider, {}), where, processes);
  const peer = new Peer(provider, launched, { heard() {}, update() {}, ask: async () => UNANSWERED });
  let version: string | undefined;
  try {
    const offer = await peer.within(where.limitMs, 'answer', async () => {
      version = (await peer.initialize()).agentInfo?.version;
      return offerSchema.parse(await peer.agent.request('session/new', { cwd: where.cwd, mcpServers: [] }));
    });
    await peer.end('was stopped');
    const signedIn = provider.lateSignIn ? peer.signedIn : true;
    const signIn = signedIn === undefined ? 'unknown' : signedIn ? 'yes' : 'no';
    return { version, signIn, model: modelOf(offer), models: modelsOf(offer) };
  } catch (error) {
    const failure = await startFailure(peer, provider.name, error);
    if (failure instanceof ProviderFault && failure.kind === 'signed_out') return { version, signIn: 'no', models: [] };
    return { ...UNKNOWN, version, fault: failure.message };
  }
}

/** A one-shot command can be asked for nothing but its version: anything else would be a prompt. */
async function oneShot(provider: Provider, where: Where, processes: Processes): Promise<Probe> {
  if (!provider.versionArgs) return UNKNOWN;
  const { child, ended, stderr } = start(provider, provider.versionArgs, where, processes);
  let [text, late] = ['', false];
  const timer = setTimeout(() => {
    late = true;
    void child.stop();
  }, where.limitMs);
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    text = (text + chunk).slice(0, 10_000);
  });
  child.stdin.end();
  const exit = await ended;
  clearTimeout(timer);
  await child.stop();
  if (exit.code === 0 && !late) return { ...UNKNOWN, version: /\d+\.\d[\w.-]*/.exec(text)?.[0] };
  const what = late ? `did not answer within ${inSeconds(where.limitMs)}` : endingOf(exit);
  return { ...UNKNOWN, fault: accountOf(provider, what, stderr()) };
}

/** Opens a session and ends it, with no prompt. Never rejects, and leaves no process. */
export const probe = (provider: Provider, where: Where, processes: Processes): Promise<Probe> =>
  (provider.oneShot ? oneShot : overAcp)(provider, where, processes).catch((error) => ({
    ...UNKNOWN,
    fault: messageOf(error),
  }));
