import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import which from 'which';
import { InputError, messageOf } from '../core/base/errors.ts';
import { note } from './output.ts';

/** Returns a function that opens a tmux window following an agent's transcript. The agent itself does not run in it. */
export function tmuxWindows(): (runId: string, agentId: string) => Promise<void> {
  const tmux = which.sync('tmux', { nothrow: true });
  if (!tmux) throw new InputError('--tmux needs tmux, which was not found. Install it, or leave the flag out.');
  const stateVariables = ['FLIGHTDECK_STATE_DIR', 'DB_PATH'].flatMap((name) =>
    process.env[name] ? [`${name}=${process.env[name]}`] : [],
  );
  const runTmux = (...args: string[]) => promisify(execFile)(tmux, args);
  // Windows open one after another, because the first has to create the session.
  let last = Promise.resolve();

  async function open(runId: string, agentId: string): Promise<void> {
    const session = `flightdeck-${runId}`;
    const follow = [
      'env',
      ...stateVariables,
      process.execPath,
      process.argv[1] ?? '',
      'log',
      runId,
      '--agent',
      agentId,
      '--follow',
    ];
    const window = ['-n', agentId, '-c', process.cwd(), ...follow];
    await runTmux('new-window', '-d', '-t', `=${session}:`, ...window).catch(async () => {
      await runTmux('new-session', '-d', '-s', session, ...window);
      note(`Watch the agents with: tmux attach -t ${session}`);
    });
  }
  return (runId, agentId) => {
    last = last
      .then(() => open(runId, agentId))
      .catch((error) => note(`Warning: no window for ${agentId}: ${messageOf(error)}`));
    return last;
  };
}
