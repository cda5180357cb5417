import type { Prd } from '../../kinds/prd/state.ts';
import type { Workflow } from '../../kinds/workflow/state.ts';
import type { Failure } from '../base/outcomes.ts';
import type { Project } from '../base/project.ts';
import type { Settings } from '../base/settings.ts';
import type { Outage } from '../rules/outages.ts';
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

/** A run: the fold of its journal. */
export interface Run {
  id: string;
  /** Who decides: a lead, the planner of a PRD, or a workflow's plan. */
  kind: 'crew' | 'prd' | 'workflow';
  prd?: Prd;
  workflow?: Workflow;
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
  /** The one that is used where no preference names another. */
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
  /** Only the open ones. */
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
  /** In the order they run. */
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
  /** How many of each have been made, for numbering the next. */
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
