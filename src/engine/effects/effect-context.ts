import type { Detected } from '../../core/base/outcomes.ts';
import type { SandboxSettings } from '../../core/base/sandbox.ts';
import type { Effect } from '../../core/effects/effect.ts';
import type { Agent } from '../../core/state/agent.ts';
import type { GivenKnowledge } from '../../core/state/knowledge.ts';
import type { Run } from '../../core/state/run.ts';
import { taskOfAgent } from '../../core/state/run.ts';
import { folderOwnershipOf } from '../../core/state/shared-folder.ts';
import type { Task } from '../../core/state/task.ts';
import type { Place, Setup } from '../../host/host.ts';
import { runtimeOf } from '../../kinds/runtimes.ts';
import type { Provider } from '../../protocol/provider.ts';
import type { ToolServer } from '../../protocol/tool-servers.ts';
import type { AgentConnection } from '../agents/agent-connection.ts';
import type { BackgroundLoader } from '../agents/background.ts';
import type { Services } from '../services.ts';
import type { BuiltCandidates } from './built-candidates.ts';

/** What the effects of one run share. An effect reads the run as it is when it starts, and changes it only by its result. */
export interface RunResources {
  run: Run;
  services: Services;
  provider(id: string): Provider;
  servers(agent: Agent): ToolServer[];
  /** Makes the connection for a process that is starting. */
  connect(agent: Agent): AgentConnection;
  /** The connection of each agent's latest process. */
  connections: Map<string, AgentConnection>;
  backgrounds: BackgroundLoader;
  candidates: BuiltCandidates;
  /** Finds the checks and set-up of a commit. */
  detect(commit: string): Promise<Detected>;
}

export interface EffectContext extends RunResources {
  /** Aborts when the effect is no longer wanted. */
  signal: AbortSignal;
  /** Records that a prompt has reached its agent, and which stored knowledge it held. */
  onPromptSent(effect: Effect<'prompt'>, knowledge?: GivenKnowledge[]): void;
}

/** The part of the context that is there without a driver too. */
export type TaskContext = Pick<EffectContext, 'run' | 'services' | 'signal'>;

/** In a shared folder, the task whose changes an agent must save, or else the one that it is working on. */
function taskInFolder(run: Run, agent: Agent): Task | undefined {
  if (agent.unsaved) return run.tasks.get(agent.unsaved);
  return agent.job?.kind === 'work' ? taskOfAgent(run, agent) : undefined;
}

/** The settings of the run's sandbox, unless it is turned off. Each machine finds out by itself whether it works there. */
export const sandboxOf = ({ settings: { sandbox } }: Run): SandboxSettings | undefined =>
  sandbox.mode === 'off' ? undefined : sandbox;

export const usesForge = ({ issue, pullRequest }: Run): boolean => issue !== undefined || pullRequest !== undefined;

/** Tells the host which folder is meant. `name` is an agent's id, or the name of the folder for checks or hooks. */
export function placeOf(run: Run, name: string): Place {
  const agent = run.agents.get(name);
  return {
    runId: run.id,
    name,
    worker: agent?.worker?.id,
    project: run.project,
    sandbox: sandboxOf(run),
    usesForge: usesForge(run),
    share: run.shared && agent ? folderOwnershipOf(run, taskInFolder(run, agent)) : undefined,
    plain: run.kind.usesRepository ? undefined : { cwd: runtimeOf(run).agentFolder?.(run, name) },
  };
}

/** While no set-up command is known, it is detected for each commit, since any commit may add the first dependency. */
export async function setupOf({ setup, settings }: Run, detect: () => Promise<Detected>): Promise<Setup> {
  const { copy, setupInputs: inputs, setup: configured } = settings.workspace;
  const command = setup.open ? (await detect()).setup : setup.command;
  return { command, disabled: configured === '', inputs, copy, commandMs: settings.limits.commandMs };
}

export const setupFor = ({ run, detect }: RunResources, commit: string): Promise<Setup> =>
  setupOf(run, () => detect(commit));

/** Returns a value that `plan` has checked for before it asked for the effect. Throws if it is missing, which is a bug. */
export function present<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error('An effect was planned for something that is not there.');
  return value;
}
