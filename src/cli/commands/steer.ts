import { ONLY_ATTACHMENTS } from '../../core/base/attachments.ts';
import { InputError, messageOf } from '../../core/base/errors.ts';
import { lines, listed, oneLine } from '../../core/base/text.ts';
import { runIdOfQuestion } from '../../core/state/approval.ts';
import { EVERYONE } from '../../core/state/post.ts';
import { type AttachFlag, readAttached, upload } from '../attachments.ts';
import { type Client, withClient } from '../client.ts';
import { printReport } from '../follow.ts';
import { type JsonFlag, printResult } from '../output.ts';

/** Runs a command, and says how to go on if nothing is driving the run. */
async function runCommand(client: Client, flags: JsonFlag, runId: string, name: string, args: object): Promise<void> {
  const text = await client.command(runId, name, args);
  const { status } = await client.report(runId);
  printResult(
    flags,
    { ok: true, text, runId, status },
    lines(text, status === 'stopped' && `Go on with: flightdeck resume ${runId}`),
  );
}

export const answerQuestion = (
  verb: 'approve' | 'reject' | 'redo',
  given: string,
  flags: JsonFlag & { reason?: string; always?: boolean },
) =>
  withClient(async (client) => {
    const id = given.trim().toLowerCase();
    const runId = runIdOfQuestion(id) || '-';
    await client.report(runId).catch((error) => {
      throw new InputError(
        `Nothing waits under the id "${oneLine(given, 100)}"; \`flightdeck status\` shows what does. ${messageOf(error)}`,
      );
    });
    await runCommand(client, flags, runId, verb, { id, reason: flags.reason, always: flags.always });
  });

interface SendFlags extends JsonFlag, AttachFlag {
  to: string;
  interrupt?: boolean;
  list?: boolean;
  withdraw?: string;
  move?: string;
  position: string;
}

/** The crew command, and its arguments, that the flags of `send` stand for. */
function commandForSend(
  content: string | undefined,
  { to, interrupt, list, withdraw, move, position }: SendFlags,
): [string, object] {
  if ([content, list, withdraw, move].filter((given) => given !== undefined).length !== 1) {
    throw new InputError('Give the text of a message, or one of --list, --withdraw and --move.');
  }
  if (list) return ['query_messages', {}];
  if (withdraw) return ['withdraw_message', { messageId: withdraw }];
  if (move) return ['move_message', { messageId: move, position: Number(position) }];
  if (interrupt) return ['interrupt', { to, content }];
  return to === EVERYONE ? ['broadcast', { content }] : ['agent_message', { to, content }];
}

export function send(named: string, content: string | undefined, flags: SendFlags): Promise<void> {
  const [name, args] = commandForSend(flags.attach ? content || ONLY_ATTACHMENTS : content, flags);
  const files = readAttached(flags);
  return withClient(async (client) => {
    const runId = await client.resolveRunId(named);
    await runCommand(client, flags, runId, name, { ...args, attachments: await upload(client, files) });
  });
}

export const stop = (named: string | undefined, flags: JsonFlag) =>
  withClient(async (client) => {
    const runId = await client.resolveRunId(named, ['active']);
    await client.command(runId, 'stop_run');
    await printReport(flags, await client.report(runId));
  });

export const pauseAll = (paused: boolean, flags: JsonFlag) =>
  withClient(async (client) => {
    const { runs } = await client.call<{ runs: string[] }>('/pause', { paused });
    const text = paused
      ? 'All runs are paused, and new ones start paused. Lift that with: flightdeck resume --all'
      : `The pause is lifted${runs.length > 0 ? ` for ${listed(runs)}. Go on with any that is not running: flightdeck resume RUN` : '.'}`;
    printResult(flags, { paused, runs }, text);
  });

export const pause = (named: string | undefined, flags: JsonFlag & { all?: boolean }) =>
  flags.all
    ? pauseAll(true, flags)
    : withClient(async (client) =>
        runCommand(client, flags, await client.resolveRunId(named, ['active']), 'pause_run', {}),
      );

export function anyCommand(named: string, name: string, json: string | undefined, flags: JsonFlag): Promise<void> {
  let args: object;
  try {
    args = JSON.parse(json ?? '{}');
  } catch (error) {
    throw new InputError(`The fields must be JSON, such as '{"taskId": "api"}': ${messageOf(error)}`);
  }
  return withClient(async (client) =>
    runCommand(client, flags, await client.resolveRunId(named), encodeURIComponent(name), args),
  );
}
