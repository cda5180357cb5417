import type { AgentListener, AgentSpec, Prompt } from '../agents/agent.ts';
import type { ModelRequest } from '../core/base/models.ts';
import type { Checked, Checkpoint, Committed, Failure, Prepared, Session, TurnEnd } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import type { SandboxSettings } from '../core/base/sandbox.ts';
import type { FolderOwnership } from '../core/state/shared-folder.ts';
import type { Judgement, Policy } from '../permissions/policy.ts';
import type { PermissionRequest } from '../permissions/request.ts';

/** The names of the worktrees in which a run's checks and its lifecycle hooks run. */
export const CHECKS = 'checks';
export const HOOKS = 'hooks';
/** The start of the names of the further worktrees in which checks run side by side. */
export const SPARE_CHECKS_PREFIX = 'checks.';
/** The start of the names of the checkouts in which the user tries the result. */
export const TRIAL_PREFIX = 'try.';

/** True for a worktree that never holds work. */
export const isDisposable = (name: string): boolean =>
  name === CHECKS || name === HOOKS || name.startsWith(SPARE_CHECKS_PREFIX) || name.startsWith(TRIAL_PREFIX);

/** Identifies the folder in which something runs. `name` is an agent's id, `CHECKS` or `HOOKS`. */
export interface Place {
  runId: string;
  name: string;
  project: Project;
  /** Set where the agent works in the run's shared folder. */
  share?: FolderOwnership;
  /** Set where the agent has no worktree, but an empty folder of its own or the project's folder `cwd`. */
  plain?: { cwd?: string };
  /** Set unless what runs there is to have no sandbox. */
  sandbox?: SandboxSettings;
  /** Set if the run has an issue or a pull request. What runs there then gets no token of a forge. */
  usesForge?: boolean;
  /** The id of the cluster worker that holds it. Absent if it is on this machine. */
  worker?: string;
}

export interface Setup {
  command?: string;
  /** The user has turned set-up off, so no environment is made for the worktree either. */
  disabled?: boolean;
  /** Globs of the files that the command depends on. Without them it depends on every file. */
  inputs?: string[];
  /** Globs of ignored files to bring from the user's checkout, relative to the project's folder. */
  copy: string[];
  /** The time limit for each command. */
  commandMs: number;
}

export type Checkout =
  /** A task's branch, made at `head` if it is new. Otherwise `head` is merged into it. */
  | { kind: 'branch'; branch: string; head: string }
  /** A commit to read or check, on no branch. */
  | { kind: 'detached'; commit: string };

export interface CommitRequest {
  branch: string;
  /** The tip of the run's branch. */
  head: string;
  message: string;
  /** For a `sync`, the commit that is being merged. */
  merges?: string;
  setup: Setup;
  /** Runs in the worktree before the commit is made. */
  hook: Hook;
}

export interface CheckRequest {
  commit: string;
  checks: string[];
  setup: Setup;
  /** Set-up runs even if its `inputs` are as they were. */
  fromScratch: boolean;
  /** The tracked files that the checks may change, as `Checked.rewritten` names them. */
  mayRewrite: string[] | 'any';
  /** Agents may start from this commit, so a copy of its installed packages is worth keeping. */
  keepsPackages?: boolean;
}

export interface Hook {
  commands: string[];
  env: Record<string, string>;
}

export type HookRequest = Hook & { commit: string; setup: Setup };

/** A checkpoint takes the changed files that both lists cover. An absent list covers all. */
export interface Scope {
  files?: string[];
  locked?: string[];
}

export interface CrewTool {
  name: string;
  description: string;
  inputSchema: { type: 'object' } & Record<string, unknown>;
}

export interface ToolAnswer {
  ok: boolean;
  text: string;
}

/** How one agent's output and tool calls reach the engine. */
export interface AgentLink extends AgentListener {
  /** Handles a call of a crew tool by this agent. It returns a promise only if the answer has to wait. */
  call(tool: string, args: unknown): ToolAnswer | Promise<ToolAnswer>;
}

export type Launch = Omit<AgentSpec, 'cwd' | 'attachmentsDir' | 'env' | 'crew' | 'sandbox' | 'advice'> & {
  tools: CrewTool[];
  setup: Setup;
};

/**
 * Where agents run. Work on one place happens in the order it was asked for, and every method but `prompt` is safe
 * to repeat after a crash. A rejected promise means that something broke, never that the work is bad.
 */
export interface Host {
  /** Makes the worktree if need be, saves what was in it, checks out and sets up. */
  prepare(place: Place, checkout: Checkout, setup: Setup, signal: AbortSignal): Promise<Prepared>;
  /** Commits all that is in the worktree to the task's branch, with the repository's hooks. */
  commit(place: Place, request: CommitRequest, signal: AbortSignal): Promise<Committed>;
  /** Commits work in progress, to the task's branch, with no hooks. */
  checkpoint(place: Place, message: string, scope: Scope): Promise<Checkpoint>;
  /** Saves a task's changes, and takes them out of the shared folder. They come back when it is next prepared. */
  evict(place: Place): Promise<void>;
  /** Runs the commands in order on that commit, and returns the first failure. */
  hook(place: Place, request: HookRequest, signal: AbortSignal): Promise<Failure | undefined>;
  /**
   * Puts unfinished work on its task's branch, with no hooks and no signing. `release` also detaches from the branch.
   * Returns the commit that holds the files, if the place has a worktree of its own.
   */
  save(place: Place, release: boolean): Promise<string | undefined>;
  /** Runs the checks, in order, as they would run in a fresh clone of that commit. */
  check(place: Place, request: CheckRequest, signal: AbortSignal): Promise<Checked>;
  /** Applies the permission policy to a request, resolving its paths on the machine that holds the files. */
  judge(place: Place, request: PermissionRequest, policy: Policy): Promise<Judgement>;
  /** The names of a run's worktrees, with their sizes in bytes. */
  inventory(runId: string): Promise<{ name: string; bytes: number; worker?: string }[]>;
  /** Saves, then removes the worktree. If saving fails, it stays. */
  remove(place: Place): Promise<void>;

  /** Rejects with a `ProviderFault` when the provider refuses all its agents. */
  launch(place: Place, launch: Launch, link: AgentLink, signal: AbortSignal): Promise<Session>;
  /** `turn` numbers the agent's prompts, so that a host that outlives the engine never sends one twice. */
  prompt(place: Place, prompt: Prompt, sent: () => void, turn: number): Promise<TurnEnd>;
  /** Changes the model between turns. Returns undefined if the agent has no process. */
  choose(place: Place, models: ModelRequest[]): Promise<Session | undefined>;
  /** Asks the agent to end its turn. */
  cancel(place: Place): void;
  /** Ends the agent's processes, if it has any. */
  halt(place: Place): Promise<void>;

  close(): Promise<void>;
}
