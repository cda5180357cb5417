import type { Failure } from '../base/outcomes.ts';
import type { Project } from '../base/project.ts';
import type { Settings } from '../base/settings.ts';
import type { Kind } from '../kind.ts';
import type { Agent } from './agent.ts';
import type { Approval, Decision } from './approval.ts';
import type { DueHook } from './hooks.ts';
import type { Lock } from './lock.ts';
import type { Group, Post } from './post.ts';
import type { Queue } from './queue.ts';
import type { Roster } from './roster.ts';
import type { Spend } from './spend.ts';
import type { Task } from './task.ts';

/** What the checks say of the tip of the run's branch. */
export type Health =
  | { state: 'unknown' }
  /** Without `fromScratch`, the checks may have used the set-up of an earlier commit. */
  | { state: 'green'; fromScratch: boolean }
  | { state: 'red'; failure: Failure };

/** A provider that is rate-limited or down. */
export interface Outage {
  since: number;
  tries: number;
  /** None of its agents is prompted before this. */
  until: number;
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
  goal: string;
  project: Project;
  branch: string;
  base: string;
  head: string;
  settings: Settings;
  /** The default provider. */
  provider: string;
  roster: Roster;
  /** The top layer of configuration, from flags or the API. It is laid over the files again on resume. */
  overrides: unknown;
  mode: 'active' | 'stopped' | 'done' | 'failed';
  /** Why it stopped or was given up. */
  reason?: string;
  /** The commands in force. `open` means that none are configured or found yet, so we keep looking. */
  checks: { commands: string[]; open: boolean };
  setup: { command?: string; open: boolean };
  /** The last commit searched for checks and set-up. */
  surveyed: string;
  health: Health;
  /** The tracked files that the checks change on the run's branch, as `Checked.rewritten` names them. */
  rewritten: string[];
  /** Landed tasks that somebody has since taken off the run's branch, oldest first. */
  missing: string[];
  /** The number of the event that last found the run's branch at `head`. */
  headConfirmedAt: number;
  tasks: Map<string, Task>;
  agents: Map<string, Agent>;
  /** The questions that wait for a person. */
  approvals: Map<string, Approval>;
  decisions: Map<string, Decision>;
  posts: Map<string, Post>;
  /** By name in small letters. */
  groups: Map<string, Group>;
  /** By path. */
  locks: Map<string, Lock>;
  /** All agents use one folder. This never changes during a run. */
  shared: boolean;
  /** What the user has allowed in place of the configured limits. */
  limits: { agents?: number; parallelTasks?: number };
  /** The hooks that are waiting to run, oldest first. */
  hooks: DueHook[];
  /** How it ends once its hooks have run. */
  closing?: { as: 'done' | 'failed'; reason?: string };
  queue: Queue;
  spend: Spend;
  models: Map<string, Spend>;
  /** `warned` is the highest share of the limit that the user has been told of. */
  budget: { limit: number | null; warned: number };
  /** By provider. */
  outages: Map<string, Outage>;
  lead: {
    /** The lead has been asked to sum up, and no task has started since. */
    summedUp: boolean;
    /** What it said when it did. */
    summary?: string;
    /** The turns after its plan in which it added or restarted work, since a person last had a say. */
    replans: number[];
    /** Nudges since the crew last made progress. */
    nudges: number;
    /** It has turned nudges off, so a stall goes straight to the user. */
    undisturbed: boolean;
    /** Why its last plan was refused. */
    refusal?: string;
  };
  /** Counters from which new branches, messages, questions and batches get their numbers. */
  made: { branches: number; messages: number; questions: number; batches: number };
}

function known<T>(things: Map<string, T>, id: string): T {
  const thing = things.get(id);
  if (!thing) throw new Error(`The journal names "${id}", which it never introduced.`);
  return thing;
}

export const taskOf = (run: Run, id: string): Task => known(run.tasks, id);
export const agentOf = (run: Run, id: string): Agent => known(run.agents, id);
export const tasksOf = (run: Run): Task[] => [...run.tasks.values()];
export const agentsOf = (run: Run): Agent[] => [...run.agents.values()];
export const approvalsOf = (run: Run): Approval[] => [...run.approvals.values()];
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
