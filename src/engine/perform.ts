import { ProviderFault } from '../core/base/errors.ts';
import type { Committed, Detected } from '../core/base/outcomes.ts';
import { isReviewer, LEAD } from '../core/base/roles.ts';
import { toolsFor } from '../core/commands/table.ts';
import type { Effect } from '../core/effects/plan.ts';
import type { Result } from '../core/effects/results.ts';
import { renderTurn } from '../core/prompts/turn.ts';
import type { Agent } from '../core/state/agent.ts';
import { hookEnv, taskVariables } from '../core/state/hooks.ts';
import { tipOf } from '../core/state/queue.ts';
import { agentOf, type Run, taskOf } from '../core/state/run.ts';
import { shareOf } from '../core/state/shared-folder.ts';
import type { Task } from '../core/state/task.ts';
import { CHECKS, type Checkout, type CheckRequest, HOOKS, type Place, type Setup } from '../host/host.ts';
import { renderNodeTurn } from '../kinds/workflow/prompts.ts';
import { nodeOfAgent } from '../kinds/workflow/state.ts';
import type { Provider } from '../protocol/provider.ts';
import type { ToolServer } from '../protocol/tool-servers.ts';
import type { AgentConnection } from './agent-connection.ts';
import type { BackgroundLoader } from './background.ts';
import { commitMessage } from './commit-message.ts';
import { performStep, replyOf } from './flow.ts';
import { instructionsFor, saveInstructions } from './instructions.ts';
import type { Services } from './services.ts';

/** What an effect may use. It reads the run as it is when it starts, and changes it only through its result. */
export interface EffectContext {
  run: Run;
  services: Services;
  provider(id: string): Provider;
  servers(agent: Agent): ToolServer[];
  /** Makes the link of a process that is starting. */
  link(agent: Agent): AgentConnection;
  /** Of each agent's latest process. */
  links: Map<string, AgentConnection>;
  backgrounds: BackgroundLoader;
  detect(commit: string): Promise<Detected>;
}

const DONE: Result = { kind: 'done' };

/** In a shared folder, the place also says what is that of the task which the agent must save, or has in hand. */
export function placeOf(run: Run, name: string): Place {
  const agent = run.shared ? run.agents.get(name) : undefined;
  const taskId = agent?.unsaved ?? (agent?.job?.kind === 'work' ? agent.job.taskId : undefined);
  const worker = run.agents.get(name)?.worker?.id;
  return {
    runId: run.id,
    name,
    worker,
    project: run.project,
    share: agent && shareOf(run, run.tasks.get(taskId ?? '')),
    plain: run.workflow && { cwd: nodeOfAgent(run, name).spec.agent.cwd },
  };
}

function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('An effect was planned for something that is not there.');
  return value;
}

/** While no set-up is known, each commit is asked: the one that brings the first dependency must install it. */
export async function setupOf({ setup, settings }: Run, detect: () => Promise<Detected>): Promise<Setup> {
  const { copy, setupInputs: inputs, setup: configured } = settings.workspace;
  const command = setup.open ? (await detect()).setup : setup.command;
  return { command, disabled: configured === '', inputs, copy, commandMs: settings.limits.commandMs };
}

const setupFor = ({ run, detect }: EffectContext, commit: string) => setupOf(run, () => detect(commit));

async function check(
  stage: EffectContext,
  how: Pick<CheckRequest, 'commit' | 'fromScratch' | 'mayRewrite'>,
  signal: AbortSignal,
): Promise<Result> {
  const { run, services } = stage;
  const started = Date.now();
  const request = { ...how, checks: run.checks.commands, setup: await setupFor(stage, how.commit) };
  const checked = await services.host.check(placeOf(run, CHECKS), request, signal);
  return { kind: 'checked', ...checked, ms: Date.now() - started };
}

async function launch(stage: EffectContext, agent: Agent, signal: AbortSignal): Promise<Result> {
  const { run, services } = stage;
  const provider = stage.provider(agent.provider);
  const instructions = instructionsFor(agent.role, run.roster.roles, run.kind);
  if (!run.workflow) saveInstructions(services.runDir(run.id), agent, services.secrets.mask(instructions));
  const spec = {
    provider,
    instructions,
    tools: toolsFor(run, agent.role),
    servers: stage.servers(agent),
    resume: agent.session && { sessionId: agent.session.id, costCounter: agent.costCounter },
    silenceMs: run.settings.limits.silenceMs,
    models: agent.wishes,
    permissionMode: run.settings.permissions.mode,
    edits: !run.workflow && agent.id !== LEAD && !isReviewer(agent.role),
    setup: await setupFor(stage, run.head),
  };
  try {
    const session = await services.host.launch(placeOf(run, agent.id), spec, stage.link(agent), signal);
    return { kind: 'launched', session };
  } catch (error) {
    if (!(error instanceof ProviderFault)) throw error;
    return { kind: 'turned-away', cause: error.kind, detail: error.message, login: provider.login };
  }
}

async function prompt(stage: EffectContext, agent: Agent, sent: () => void): Promise<Result> {
  const { run, services } = stage;
  const turn = present(agent.turn);
  const provider = stage.provider(agent.provider);
  const text = run.workflow
    ? renderNodeTurn(run, agent, turn, instructionsFor(agent.role, [], run.kind))
    : renderTurn(run, agent, turn, stage.backgrounds.backgroundFor(agent, provider));
  const meta = { runId: run.id, agentId: agent.id, role: agent.role, taskId: turn.taskId, attempt: turn.attempt };
  const link = stage.links.get(agent.id);
  const end = await services.host.prompt(placeOf(run, agent.id), { text, meta }, sent, turn.number);
  const denied = link?.endTurn();
  const reply = run.workflow && (await replyOf(run, agent, link?.reply.text ?? '', end));
  return { kind: 'ended', end, reply, denied, login: provider.login };
}

async function commit(stage: EffectContext, place: Place, task: Task, signal: AbortSignal): Promise<Committed> {
  const { run, services } = stage;
  const request = {
    branch: task.branch,
    head: run.head,
    message: services.secrets.maskSure(commitMessage(run, task)),
    setup: await setupFor(stage, run.head),
    hook: { commands: run.settings.hooks.after_execute, env: hookEnv(run, 'after_execute', taskVariables(task)) },
  };
  return services.host.commit(place, request, signal);
}

async function hook(stage: EffectContext, signal: AbortSignal): Promise<Result> {
  const { run, services } = stage;
  const { name, commit, env } = present(run.hooks[0]);
  const request = { commands: run.settings.hooks[name], env, commit, setup: await setupFor(stage, commit) };
  return { kind: 'hooked', failure: await services.host.hook(placeOf(run, HOOKS), request, signal) };
}

async function forAgent(
  stage: EffectContext,
  effect: Extract<Effect, { agentId: string }>,
  signal: AbortSignal,
  sent: () => void,
): Promise<Result> {
  const { run, services } = stage;
  const { host } = services;
  const agent = agentOf(run, effect.agentId);
  const place = placeOf(run, agent.id);
  const task = agent.job?.taskId === undefined ? undefined : taskOf(run, agent.job.taskId);

  switch (effect.kind) {
    case 'prepare': {
      const { kind, commit } = present(agent.job);
      const checkout: Checkout =
        kind === 'work' && task ? { kind: 'branch', branch: task.branch, head: commit } : { kind: 'detached', commit };
      return { kind: 'prepared', prepared: await host.prepare(place, checkout, await setupFor(stage, commit), signal) };
    }
    case 'launch':
      return launch(stage, agent, signal);
    case 'prompt':
      return prompt(stage, agent, sent);
    case 'commit':
      return { kind: 'committed', committed: await commit(stage, place, present(task), signal) };
    case 'checkpoint': {
      const { message, files, locked } = present(agent.checkpoint);
      return {
        kind: 'checkpointed',
        checkpoint: await host.checkpoint(place, services.secrets.maskSure(message), { files, locked }),
      };
    }
    case 'choose': {
      const session = await host.choose(place, effect.wishes);
      return session ? { kind: 'launched', session } : DONE;
    }
    case 'save':
      await host.save(place, true);
      return DONE;
    default:
      await host[effect.kind](place);
      return DONE;
  }
}

export async function perform(
  stage: EffectContext,
  effect: Effect,
  signal: AbortSignal,
  sent: () => void,
): Promise<Result> {
  if ('agentId' in effect) return forAgent(stage, effect, signal, sent);
  const { run, services } = stage;
  const { batch } = run.queue;
  switch (effect.kind) {
    case 'flow':
      return { kind: 'flowed', result: await performStep(run, services, effect.step, signal) };
    case 'evict':
      await services.host.evict({ ...placeOf(run, LEAD), share: shareOf(run, taskOf(run, effect.taskId)) });
      return DONE;
    case 'hook':
      return hook(stage, signal);
    case 'survey':
      return { kind: 'surveyed', found: await stage.detect(effect.commit) };
    case 'verify':
      return check(stage, { commit: effect.commit, fromScratch: true, mayRewrite: 'any' }, signal);
    case 'build':
      return { kind: 'built', candidate: await services.landing.build(run, services) };
    case 'check': {
      const commit = present(tipOf(present(batch)));
      return check(stage, { commit, fromScratch: false, mayRewrite: run.rewritten }, signal);
    }
    case 'land':
    case 'confirm': {
      const move = await services.landing.land(run);
      return move ? { kind: 'elsewhere', ...move } : DONE;
    }
  }
}
