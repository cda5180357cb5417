import { messageOf, ProviderFault } from '../core/base/errors.ts';
import type { Processes } from '../processes/processes.ts';
import type { Provider } from '../protocol/provider.ts';
import { argsOf, describeExit, describeProblem, type Launched, launch } from './launch.ts';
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

export interface ProbeOptions {
  env: Record<string, string>;
  cwd: string;
  /** How long it may take to answer. */
  limitMs: number;
  signal: AbortSignal;
}

const UNKNOWN: Probe = { signIn: 'unknown', models: [] };

function start(provider: Provider, args: string[], options: ProbeOptions, processes: Processes): Launched {
  options.signal.throwIfAborted();
  const launched = launch(provider, args, options, processes);
  options.signal.addEventListener('abort', () => void launched.child.stop());
  return launched;
}

function signInStatus(signedIn: boolean | undefined): Probe['signIn'] {
  if (signedIn === undefined) return 'unknown';
  return signedIn ? 'yes' : 'no';
}

async function probeAcp(provider: Provider, options: ProbeOptions, processes: Processes): Promise<Probe> {
  const [{ AgentConnection }, { modelOf, modelsOf }, { sessionInfoSchema }, { CANCELLED_RESPONSE }, { startFailure }] =
    await Promise.all([
      import('./acp/connection.ts'),
      import('./acp/session-controls.ts'),
      import('./acp/messages.ts'),
      import('./acp/permissions.ts'),
      import('./acp/session.ts'),
    ]);
  const launched = start(provider, argsOf(provider, {}), options, processes);
  const connection = new AgentConnection(provider, launched, {
    onMessage() {},
    update() {},
    ask: async () => CANCELLED_RESPONSE,
  });
  let version: string | undefined;
  try {
    const info = await connection.within(options.limitMs, 'answer', async () => {
      version = (await connection.initialize()).agentInfo?.version;
      return sessionInfoSchema.parse(
        await connection.agent.request('session/new', { cwd: options.cwd, mcpServers: [] }),
      );
    });
    await connection.end('was stopped');
    const signIn = signInStatus(provider.lateSignIn ? connection.signedIn : true);
    return { version, signIn, model: modelOf(info), models: modelsOf(info) };
  } catch (error) {
    const failure = await startFailure(connection, provider.name, error);
    if (failure instanceof ProviderFault && failure.kind === 'signed_out') return { version, signIn: 'no', models: [] };
    return { ...UNKNOWN, version, fault: failure.message };
  }
}

/** A one-shot command is asked only for its version, since it would treat anything else as a prompt. */
async function probeOneShot(provider: Provider, options: ProbeOptions, processes: Processes): Promise<Probe> {
  if (!provider.versionArgs) return UNKNOWN;
  const { child, ended, stderr } = start(provider, provider.versionArgs, options, processes);
  let [text, timedOut] = ['', false];
  const timer = setTimeout(() => {
    timedOut = true;
    void child.stop();
  }, options.limitMs);
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    text = (text + chunk).slice(0, 10_000);
  });
  child.stdin.end();
  const exit = await ended;
  clearTimeout(timer);
  await child.stop();
  if (exit.code === 0 && !timedOut) return { ...UNKNOWN, version: /\d+\.\d[\w.-]*/.exec(text)?.[0] };
  const what = timedOut ? `did not answer within ${inSeconds(options.limitMs)}` : describeExit(exit);
  return { ...UNKNOWN, fault: describeProblem(provider, what, stderr()) };
}

/**
 * Checks a provider by opening a session and ending it, without a prompt. Never rejects, and leaves no process running.
 */
export const probe = (provider: Provider, options: ProbeOptions, processes: Processes): Promise<Probe> =>
  (provider.oneShot ? probeOneShot : probeAcp)(provider, options, processes).catch((error) => ({
    ...UNKNOWN,
    fault: messageOf(error),
  }));

/** The version that a command prints for `--version`, if it does. */
export async function versionOf(provider: Provider, command: string, options: ProbeOptions, processes: Processes) {
  const asked = { ...provider, command, oneShot: true, versionArgs: ['--version'] };
  return (await probe(asked, options, processes)).version;
}
