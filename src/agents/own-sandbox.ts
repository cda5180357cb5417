import type { Processes } from '../processes/processes.ts';
import type { AgentSpec } from './agent.ts';

const TRIAL_MS = 30_000;

/** Starts a sandbox of the kind that Codex puts around each command, with nothing to do in it. */
const [PROGRAM, ARGS]: [string, string[]] =
  process.platform === 'darwin'
    ? ['/usr/bin/sandbox-exec', ['-p', '(version 1)(allow default)(deny network*)', '/usr/bin/true']]
    : ['bwrap', ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '/bin/sh', '-c', ':']];

/**
 * Whether a second sandbox can start inside the agent's. macOS refuses that, and so does a Linux that lets no
 * namespace be made within bubblewrap.
 */
export async function canNestSandbox({ cwd, env, sandbox }: AgentSpec, processes: Processes): Promise<boolean> {
  const child = processes.spawn(PROGRAM, ARGS, { cwd, env, sandbox });
  const timer = setTimeout(child.stop, TRIAL_MS);
  child.stdin.end();
  child.stdout.resume();
  child.stderr.resume();
  const { code } = await child.exited;
  clearTimeout(timer);
  await child.stop();
  return code === 0;
}
