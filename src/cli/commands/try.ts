import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inheritedFrom } from '../../agents/environment.ts';
import { loadConfig } from '../../config/load.ts';
import { statePaths } from '../../config/paths.ts';
import { InputError } from '../../core/base/errors.ts';
import { lines } from '../../core/base/text.ts';
import { describeFailure } from '../../core/prompts/feedback.ts';
import { openTrial, type Trial, type TrialPlan } from '../../engine/trial-checkout.ts';
import { Folders } from '../../host/folders.ts';
import { Workspaces } from '../../host/workspaces.ts';
import { runAttached } from '../../processes/attached.ts';
import { Processes } from '../../processes/processes.ts';
import { Sandbox } from '../../processes/sandbox/sandbox.ts';
import { shellFor } from '../../processes/shell.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { withClient } from '../client.ts';
import { note } from '../output.ts';
import { interruptible } from '../signals.ts';
import { runWithTask } from './take.ts';

/** Commander does not say where `--` stood, so that is read from the arguments themselves. */
function splitWords(words: string[]): { named?: string; command: string[] } {
  const at = process.argv.indexOf('--');
  const command = at < 0 ? [] : process.argv.slice(at + 1);
  const [named, ...extra] = words.slice(0, words.length - command.length);
  if (extra.length > 0) throw new InputError('Put -- before the command, as in: flightdeck try -- npm test');
  return { named, command };
}

/** One word is a line for the shell. Several are a program and its arguments, which are passed on unchanged. */
function invocationOf([first, ...rest]: string[]): ReturnType<typeof shellFor> {
  const { platform, env } = process;
  if (first === undefined)
    return { argv: [platform === 'win32' ? (env.ComSpec ?? 'cmd.exe') : env.SHELL || '/bin/sh'] };
  if (rest.length === 0) return shellFor(first, platform, env.ComSpec);
  // Through the shell, a missing program gives 127 and a message, in the sandbox as outside it.
  return { argv: platform === 'win32' ? [first, ...rest] : ['/bin/sh', '-c', 'exec "$@"', 'sh', first, ...rest] };
}

const fetchPlan = (named: string | undefined, task: string | undefined) =>
  withClient(async (client) => {
    const runId =
      task === undefined ? await client.resolveRunId(named) : (await runWithTask(client, named, task)).runId;
    const query = task === undefined ? '' : `?${new URLSearchParams({ task })}`;
    return client.call<TrialPlan>(`/runs/${encodeURIComponent(runId)}/trial${query}`);
  });

/** This process does not own the state folder, so that other commands work for as long as the trial lasts. */
async function prepare(plan: TrialPlan): Promise<Trial> {
  const { env } = process;
  const { stateDir } = statePaths(env);
  const { cluster } = loadConfig({ env }).config;
  const sandbox = new Sandbox(env);
  sandbox.hide(cluster.credentials, cluster.tls?.key);
  // An owner of the state folder ends the processes that are recorded there.
  const records = mkdtempSync(join(tmpdir(), 'flightdeck-try-'));
  sandbox.hide(records);
  const workspaces = new Workspaces(
    stateDir,
    inheritedFrom(env),
    new Processes(records),
    new Secrets().learn(env),
    sandbox,
  );
  return interruptible('Interrupted.', (signal) =>
    openTrial(workspaces, new Folders(stateDir, env), plan, signal),
  ).finally(() => rmSync(records, { recursive: true, force: true }));
}

export async function tryResult(words: string[], { task }: { task?: string }): Promise<number> {
  const { named, command } = splitWords(words);
  const plan = await fetchPlan(named, task);
  const { commit, place, setup } = plan;
  const what = task === undefined ? `run ${place.runId}` : `task ${task}`;
  note(`Preparing ${what} at ${commit.slice(0, 7)}${setup.command ? `, with \`${setup.command}\`` : ''}…`);
  const { cwd, env, sandbox, setupFailure, release } = await prepare(plan);
  try {
    if (setupFailure) {
      note(lines(setupFailure.excerpt.trimEnd(), `Warning: ${describeFailure(setupFailure)}. See ${setupFailure.log}`));
      if (command.length > 0) return 1;
    }
    if (place.sandbox && !sandbox) note('Warning: this runs with no sandbox. `flightdeck doctor` says why.');
    if (command.length === 0) note(`A shell in ${cwd}\nWhat you change here is thrown away. Leave with exit.`);
    const { argv, ...quoting } = invocationOf(command);
    return await runAttached(argv, { cwd, env, sandbox, ...quoting });
  } finally {
    release();
  }
}
