import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import which from 'which';
import { InputError, messageOf } from '../core/base/errors.ts';
import { note } from './output.ts';

/** Gives the way to open a tmux window that follows an agent. The agent itself never runs in it. */
export function tmuxWindows(): (runId: string, agentId: string) => Promise<void> {
  const tmux = which.sync('tmux', { nothrow: true });
  if (!tmux) throw new InputError('--tmux needs tmux, which was not found. Install it, or leave the flag out.');
  const ours = ['FLIGHTDECK_STATE_DIR', 'DB_PATH'].flatMap((name) =>
    process.env[name] ? [`${name}=${process.env[name]}`] : [],
  );
  const call = (...args: string[]) => promisify(execFile)(tmux, args);
  let last = Promise.resolve();

  async function open(runId: string, agentId: string): Promise<void> {
    const session = `flightdeck-${runId}`;
    const follow = [
      'env',
      ...ours,
      process.execPath,
      process.argv[1] ?? '',
      'log',
      runId,
      '--agent',
      agentId,
      '--follow',
    ];
    const window = ['-n', agentId, '-c', process.cwd(), ...follow];
    await call('new-window', '-d', '-t', `=${session}:`, ...window).catch(async () => {
      await call('new-session', '-d', '-s', session, ...window);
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
