import { InputError } from '../../core/base/errors.ts';
import { lines, oneLine } from '../../core/base/text.ts';
import { questionText } from '../../views/questions.ts';
import type { Report } from '../../views/report.ts';
import { type Client, withClient } from '../client.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { requireBranch } from './result.ts';

interface TaskFlags extends JsonFlag {
  run?: string;
}

/** The named run, or else the latest that has the task. With `taken`, one in which the user has it comes first. */
export async function runWithTask(client: Client, named: string | undefined, taskId: string, taken = false) {
  if (named !== undefined) return requireBranch(await client.report(await client.resolveRunId(named)));
  let latest: Report | undefined;
  for (const { id } of await client.nearbyRuns()) {
    const report = await client.report(id);
    const task = report.tasks.find((each) => [each, ...(each.candidates ?? [])].some(({ id }) => id === taskId));
    if (task && (task.taken || !taken)) return requireBranch(report);
    if (task) latest ??= report;
  }
  if (latest) return requireBranch(latest);
  throw new InputError(`No run here has a task "${oneLine(taskId, 100)}". Name its run with --run.`);
}

/** Runs a command on a task. By the time that it returns, the work in the user's folder has been done. */
async function commandOnTask(client: Client, flags: TaskFlags, name: string, args: { taskId: string }) {
  const { runId } = await runWithTask(client, flags.run, args.taskId, name !== 'take_task');
  const text = await client.command(runId, name, args);
  const { tasks, waitingFor, status, agents } = await client.report(runId);
  const task = tasks.find(({ id }) => id === args.taskId);
  const question = waitingFor.find(({ kind, taskId }) => kind === 'takeover' && taskId === args.taskId);
  const result = { runId, taskId: args.taskId, path: task?.folder, branch: task?.branch, status: task?.status };
  const resumeAdvice = status === 'stopped' && `Go on with: flightdeck resume ${runId}`;
  return { text, result, question, resumeAdvice, usesWorkers: agents.some(({ worker }) => worker) };
}

export const take = (taskId: string, flags: TaskFlags) =>
  withClient(async (client) => {
    const { result, question, usesWorkers } = await commandOnTask(client, flags, 'take_task', { taskId });
    const { runId } = result;
    if (!question?.folder) {
      const cure = usesWorkers
        ? `It may be on a worker: \`flightdeck resume ${runId}\` fetches it.`
        : `\`flightdeck status ${runId}\` says why.`;
      throw new Error(question?.summary ?? `Your folder for ${taskId} waits for its agent's work to be saved. ${cure}`);
    }
    note(
      lines(
        questionText({ ...question, folder: undefined }),
        `When you have finished: flightdeck submit ${taskId} --run ${runId}`,
      ),
    );
    printResult(flags, result, question.folder);
  });

export const submit = (taskId: string, flags: TaskFlags & { summary?: string; message?: string }) =>
  withClient(async (client) => {
    const args = { taskId, summary: flags.summary, commitMessage: flags.message };
    const { text, result, question, resumeAdvice } = await commandOnTask(client, flags, 'submit_task', args);
    if (question) {
      printResult(flags, { ok: false, text: question.summary, ...result }, questionText(question));
      return 1;
    }
    printResult(
      flags,
      { ok: true, text, ...result },
      lines(text, resumeAdvice || `Follow it with: flightdeck watch ${result.runId}`),
    );
    return 0;
  });

export const handBack = (taskId: string, flags: TaskFlags & { instructions?: string }) =>
  withClient(async (client) => {
    const args = { taskId, instructions: flags.instructions };
    const { text, result, resumeAdvice } = await commandOnTask(client, flags, 'hand_back_task', args);
    printResult(flags, { ok: true, text, ...result }, lines(text, resumeAdvice));
  });
