import { runIdOfQuestion } from '../../core/approvals/approval.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import { type Client, withClient } from '../client.ts';
import { printReport } from '../follow.ts';
import { answer, type JsonFlag } from '../output.ts';

/** Runs a command, and says how to go on if nothing is driving the run. */
async function tellRun(client: Client, flags: JsonFlag, runId: string, name: string, args: object): Promise<void> {
  const text = await client.command(runId, name, args);
  const { status } = await client.report(runId);
  answer(
    flags,
    { ok: true, text, runId, status },
    lines(text, status === 'stopped' && `Go on with: flightdeck resume ${runId}`),
  );
}

export const settle = (verb: 'approve' | 'reject', given: string, flags: JsonFlag & { reason?: string }) =>
  withClient(async (client) => {
    const id = given.trim().toLowerCase();
    const runId = runIdOfQuestion(id) || '-';
    await client.report(runId).catch((error) => {
      throw new InputError(
        `Nothing waits under the id "${given}"; \`flightdeck status\` shows what does. ${messageOf(error)}`,
      );
    });
    await tellRun(client, flags, runId, verb, { id, reason: flags.reason });
  });

export const send = (named: string, content: string, flags: JsonFlag & { to: string }) =>
  withClient(async (client) =>
    tellRun(client, flags, await client.pick(named), 'agent_message', { to: flags.to, content }),
  );

export const stop = (named: string | undefined, flags: JsonFlag) =>
  withClient(async (client) => {
    const runId = await client.pick(named, ['active']);
    await client.command(runId, 'stop_run');
    printReport(flags, await client.report(runId));
  });

export function anyCommand(named: string, name: string, json: string | undefined, flags: JsonFlag): Promise<void> {
  let args: object;
  try {
    args = JSON.parse(json ?? '{}');
  } catch (error) {
    throw new InputError(`The fields must be JSON, such as '{"taskId": "api"}': ${messageOf(error)}`);
  }
  return withClient(async (client) => tellRun(client, flags, await client.pick(named), encodeURIComponent(name), args));
}
