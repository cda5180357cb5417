import { ProviderFault } from '../../core/base/errors.ts';
import type { Committed, Prepared } from '../../core/base/outcomes.ts';
import { isReviewer, LEAD } from '../../core/base/roles.ts';
import { toolsFor } from '../../core/commands/tools.ts';
import type { Effect, PromptResult, ResultOf } from '../../core/effects/effect.ts';
import type { Job } from '../../core/state/agent.ts';
import { remainingUsd } from '../../core/state/budget.ts';
import { publicId } from '../../core/state/candidates.ts';
import { hookEnv, taskVariables } from '../../core/state/hooks.ts';
import type { Run } from '../../core/state/run.ts';
import { agentOf, taskOf, taskOfAgent } from '../../core/state/run.ts';
import type { Task } from '../../core/state/task.ts';
import type { Checkout, Place, Setup } from '../../host/host.ts';
import type { Performers } from '../../kinds/runtime.ts';
import { runtimeOf } from '../../kinds/runtimes.ts';
import { attachFiles } from '../attachments.ts';
import { instructionsFor, saveInstructions } from '../instructions.ts';
import { commitMessage } from './commit-message.ts';
import { readDiffFacts } from './diff-facts.ts';
import type { EffectContext, TaskContext } from './effect-context.ts';
import { placeOf, present, setupFor } from './effect-context.ts';

async function launch(context: EffectContext, { agentId }: Effect<'launch'>): Promise<ResultOf<'launch'>> {
  const { run, services, signal } = context;
  const agent = agentOf(run, agentId);
  const provider = context.provider(agent.provider);
  const instructions = instructionsFor(agent.role, run.roster.roles, run.kind);
  // In a run with no repository, this file could overwrite a task's output, which is kept in the same folder.
  if (run.kind.usesRepository) saveInstructions(services.runDir(run.id), agent, services.secrets.mask(instructions));
  const spec = {
    provider,
    instructions,
    tools: toolsFor(run, agent.role),
    servers: context.servers(agent),
    resume: agent.session && { sessionId: agent.session.id, costCounter: agent.costCounter },
    capUsd: remainingUsd(run),
    silenceMs: run.settings.limits.silenceMs,
    models: agent.wishes,
    permissionMode: run.settings.permissions.mode,
    edits: run.kind.usesRepository && agent.id !== LEAD && !isReviewer(agent.role),
    setup: await setupFor(context, run.head),
  };
  try {
    return { session: await services.host.launch(placeOf(run, agentId), spec, context.connect(agent), signal) };
  } catch (error) {
    if (!(error instanceof ProviderFault)) throw error;
    return { refusal: { cause: error.kind, detail: error.message, login: provider.login } };
  }
}

async function prompt(context: EffectContext, effect: Effect<'prompt'>): Promise<PromptResult> {
  const { run, services } = context;
  const agent = agentOf(run, effect.agentId);
  const turn = present(agent.turn);
  const provider = context.provider(agent.provider);
  const background = context.backgrounds.backgroundFor(agent, provider);
  const content = attachFiles(services, run, agent.id, run.kind.renderTurn(run, agent, turn, background));
  const taskId = turn.taskId && publicId(taskOf(run, turn.taskId));
  const meta = { runId: run.id, agentId: agent.id, role: agent.role, taskId, attempt: turn.attempt };
  const connection = context.connections.get(agent.id);
  const onSent = () => context.onPromptSent(effect, background.knowledge);
  const end = await services.host.prompt(placeOf(run, agent.id), { ...content, meta }, onSent, turn.number);
  const denied = connection?.endTurn();
  const reply = await runtimeOf(run).readReply?.(run, agent, connection?.reply.text ?? '', end);
  return { end, reply, denied, login: provider.login };
}

/** An author gets its task's branch. Any other agent gets a commit to read. */
function checkoutFor(run: Run, { kind, taskId, commit, editing }: Job): Checkout {
  if (kind === 'work') return { kind: 'branch', branch: taskOf(run, present(taskId)).branch, head: commit };
  if (editing?.taskId === undefined) return { kind: 'detached', commit };
  // The branch holds the run's base already, so submitted work stays exactly as it is.
  return { kind: 'branch', branch: taskOf(run, editing.taskId).branch, head: run.base };
}

async function prepare(context: EffectContext, { agentId }: Effect<'prepare'>): Promise<Prepared> {
  const { run, services, signal } = context;
  const job = present(agentOf(run, agentId).job);
  const place = placeOf(run, agentId);
  return services.host.prepare(place, checkoutFor(run, job), await setupFor(context, job.commit), signal);
}

async function commit(context: EffectContext, { agentId }: Effect<'commit'>): Promise<Committed> {
  const { run } = context;
  const task = present(taskOfAgent(run, agentOf(run, agentId)));
  return commitTask(context, task, placeOf(run, agentId), await setupFor(context, run.head));
}

/** Commits the task's work, which is in that place. */
export async function commitTask(context: TaskContext, task: Task, place: Place, setup: Setup): Promise<Committed> {
  const { run, services, signal } = context;
  const request = {
    branch: task.branch,
    head: run.head,
    merges: task.merges,
    message: services.secrets.maskSure(commitMessage(run, task)),
    setup,
    hook: { commands: run.settings.hooks.after_execute, env: hookEnv(run, 'after_execute', taskVariables(task)) },
  };
  const committed = await services.host.commit(place, request, signal);
  if (committed.kind !== 'committed') return committed;
  return { ...committed, facts: await readDiffFacts(run, task, committed) };
}

export const agentPerformers = {
  prepare,
  launch,
  prompt,
  commit,
  choose: ({ run, services }, { agentId, wishes }) => services.host.choose(placeOf(run, agentId), wishes),
  async checkpoint({ run, services }, { agentId }) {
    const { message, files, locked } = present(agentOf(run, agentId).checkpoint);
    return services.host.checkpoint(placeOf(run, agentId), services.secrets.maskSure(message), { files, locked });
  },
  async cancel({ run, services }, { agentId }) {
    await services.host.cancel(placeOf(run, agentId));
  },
  async halt({ run, services }, { agentId }) {
    await services.host.halt(placeOf(run, agentId));
  },
  inspect: ({ run, services }, { agentId }) => services.host.save(placeOf(run, agentId), false),
  async save({ run, services }, { agentId }) {
    await services.host.save(placeOf(run, agentId), true);
  },
  async remove({ run, services }, { agentId }) {
    await services.host.remove(placeOf(run, agentId));
  },
} satisfies Partial<Performers<EffectContext>>;
