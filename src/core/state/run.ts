import type { Attachment } from '../base/attachments.ts';
import type { Failure } from '../base/outcomes.ts';
import type { Project } from '../base/project.ts';
import { LEAD } from '../base/roles.ts';
import type { SandboxStatus } from '../base/sandbox.ts';
import type { Settings } from '../base/settings.ts';
import type { TestCount } from '../base/test-evidence.ts';
import type { Kind } from '../kind.ts';
import type { Agent, TurnCause } from './agent.ts';
import type { Approval, Decision } from './approval.ts';
import type { Break } from './breaks.ts';
import type { PendingHook } from './hooks.ts';
import type { GivenKnowledge } from './knowledge.ts';
import type { Lock } from './lock.ts';
import type { PlanReview } from './plan-review.ts';
import type { Group, Post } from './post.ts';
import type { Issue, PullRequest } from './pull-request.ts';
import type { Queue } from './queue.ts';
import type { Roster } from './roster.ts';
import type { Spend } from './spend.ts';
import type { Task } from './task.ts';

/** The result of the checks on the tip of the run's branch. */
export type Health =
  | { state: 'unknown' }
  /** Without `fromScratch`, the checks may have used the set-up of an earlier commit. */
  | { state: 'green'; fromScratch: boolean }
  | { state: 'red'; failure: Failure };

/** A provider that is rate-limited or down. */
export interface Outage {
  since: number;
  tries: number;
  /** None of the provider's agents is prompted before this time. */
  until: number;
  /** When the provider says that its limit resets. */
  resetsAt?: number;
  detail: string;
}

/** The state of one run. It is rebuilt by applying the events of its journal in order. */
export interface Run {
  id: string;
  /** What differs between a lead's plan, a PRD and a workflow. A kind adds its own state to this interface. */
  kind: Kind;
  /** The number of the last event applied. */
  seq: number;
  startedAt: number;
  updatedAt: number;
  /** The periods that do not count as elapsed time, oldest first. */
  breaks: Break[];
  /** True from the end of the process that drove the run until another takes it up. */
  grounded: boolean;
  goal: string;
  /** Set if the request was taken from an issue. `goal` is then only a name for the run. */
  issue?: Issue;
  /** Set once the user has asked for one. */
  pullRequest?: PullRequest;
  /** The files that came with the request. */
  attachments?: Attachment[];
  project: Project;
  branch: string;
  base: string;
  /** The full name of the branch that `base` was taken from, if it was one. */
  baseRef?: string;
  head: string;
  settings: Settings;
  /** The sandbox on the machine that drives the run. */
  sandbox: SandboxStatus;
  /** The names of the workers that did some of its work with no sandbox. */
  unconfinedOn?: string[];
  /** The default provider. */
  provider: string;
  roster: Roster;
  /** The top layer of configuration, from flags or the API. It is laid over the files again on resume. */
  overrides: unknown;
  mode: 'active' | 'stopped' | 'done' | 'failed';
  /** Why it stopped or was given up. */
  reason?: string;
  /** The check commands in use. `open` means that none are configured or detected yet, so detection goes on. */
  checks: { commands: string[]; open: boolean };
  /** The set-up command in use. `open` means the same as for `checks`. */
  setup: { command?: string; open: boolean };
  /** The last commit in which checks and set-up were looked for. */
  lastDetectedCommit: string;
  health: Health;
  /** The tracked files that the checks change on the run's branch, as `Checked.rewritten` names them. */
  rewritten: string[];
  /** Landed tasks that somebody has since taken off the run's branch, oldest first. */
  missing: string[];
  /** The sequence number of the event that last confirmed that the run's branch is at `head`. */
  headConfirmedAt: number;
  /** Set while no task may start, because the user is to see the plan first. */
  planReview?: PlanReview;
  tasks: Map<string, Task>;
  agents: Map<string, Agent>;
  /** The questions that wait for a person. */
  approvals: Map<string, Approval>;
  decisions: Map<string, Decision>;
  /** By agent, the entries of the project's knowledge that it has been given. */
  knowledgeGiven: Map<string, GivenKnowledge[]>;
  /** The content that this run has last stored under each key of the project's knowledge. */
  knowledgeNoted: Map<string, string>;
  posts: Map<string, Post>;
  /** Message groups, by their name in lower case. */
  groups: Map<string, Group>;
  /** File locks, by path. */
  locks: Map<string, Lock>;
  /** True if all agents use one folder. This never changes during a run. */
  shared: boolean;
  /** Limits that the user has set during the run. They override the configured ones. */
  limits: { agents?: number; parallelTasks?: number };
  /** The hooks that are waiting to run, oldest first. */
  hooks: PendingHook[];
  /** Set while the run waits for its last hooks. It says how the run will end. */
  closing?: { as: 'done' | 'failed'; reason?: string };
  queue: Queue;
  /** The checks that failed and then passed on the same tree, with the tasks that were being checked. */
  flaky: { failure: Failure; taskIds: string[] }[];
  /** How many tests ran on the base commit and on the head. Each is absent if its runner's report can't be read. */
  testCounts: { base?: TestCount; head?: TestCount };
  spend: Spend;
  /** The prompts that were sent, and what they cost, by their cause. */
  turnsByCause: Map<TurnCause, { prompts: number; spend: Spend }>;
  /** What has been spent, by model. */
  models: Map<string, Spend>;
  /** `warned` is the highest fraction of the limit about which the user has been warned. */
  budget: { limit: number | null; warned: number };
  /** Current outages, by provider. */
  outages: Map<string, Outage>;
  lead: {
    /** True if the lead has been asked for its final summary, and no task has started since. */
    summedUp: boolean;
    /** The lead's final summary. */
    summary?: string;
    /** The turns after its plan in which the lead added or restarted work, since a person last wrote or answered. */
    replans: number[];
    /** How often the lead has been prompted about a stall since the crew last made progress. */
    nudges: number;
    /** True if the lead has turned nudges off, so that the user is asked about a stall at once. */
    nudgesOff: boolean;
    /** Why its last plan was refused. */
    refusal?: string;
  };
  /** Counters from which new branches, messages, questions and batches get their numbers. */
  counters: { branches: number; messages: number; questions: number; batches: number };
}

/** The reason with which a finished run is stopped again, so that it can be resumed. */
export const NEW_WORK = 'There is new work.';

function getOrThrow<T>(things: Map<string, T>, id: string): T {
  const thing = things.get(id);
  if (!thing) throw new Error(`The journal names "${id}", which it never introduced.`);
  return thing;
}

export const taskOf = (run: Run, id: string): Task => getOrThrow(run.tasks, id);
export const agentOf = (run: Run, id: string): Agent => getOrThrow(run.agents, id);
export const tasksOf = (run: Run): Task[] => [...run.tasks.values()];
export const agentsOf = (run: Run): Agent[] => [...run.agents.values()];
export const approvalsOf = (run: Run): Approval[] => [...run.approvals.values()];
/** False in a kind of run that has no lead. */
export const hasLead = (run: Run): boolean => run.agents.has(LEAD);

export const isFinished = (run: Run): boolean => run.mode === 'done' || run.mode === 'failed';
export const livingAgents = (run: Run): Agent[] => agentsOf(run).filter((agent) => !agent.ended);
export const maxAgents = (run: Run): number => run.limits.agents ?? run.roster.maxAgents;
export const parallelTasks = (run: Run): number => run.limits.parallelTasks ?? run.settings.limits.parallelTasks;

/** The task that an agent is working on or reviewing. */
export const taskOfAgent = (run: Run, { job }: Agent): Task | undefined =>
  job?.taskId === undefined ? undefined : taskOf(run, job.taskId);

/** True if the job that the agent's turn was started for is still its job, and is not yet submitted. */
export function isStillOnJob(run: Run, agent: Agent): boolean {
  if (agent.turn?.jobId !== agent.job?.id) return false;
  const task = agent.job?.kind === 'work' ? taskOfAgent(run, agent) : undefined;
  return task === undefined || task.phase === 'working';
}

/** Returns `wanted`, with a number added if a task already has that id. */
export function freeTaskId(run: Run, wanted: string): string {
  let id = wanted;
  for (let n = 2; run.tasks.has(id); n++) id = `${wanted}-${n}`;
  return id;
}

/** The commits of the base branch that syncs have merged into the run's branch, oldest first. */
export const syncedCommits = (run: Run): string[] =>
  tasksOf(run).flatMap(({ merges, phase }) =>
    merges && phase === 'done' && !run.pullRequest?.foreign.includes(merges) ? merges : [],
  );

/** The latest commit of the base branch that the run's branch holds. The run's own changes are those since. */
export const mergedBase = (run: Run): string => syncedCommits(run).at(-1) ?? run.base;
