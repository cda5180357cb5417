import { z } from 'zod';
import type { ModelRequest } from '../base/models.ts';
import type { Prepared, Session } from '../base/outcomes.ts';
import { isReviewer } from '../base/roles.ts';
import type { Answer } from './approval.ts';
import type { Capability } from './capabilities.ts';
import type { Spend } from './spend.ts';

/** What an agent's worktree is set up for. To `talk`, it reads the run's branch, and gets a new job when that has moved. */
export interface Job {
  /** The number of the event that gave it. */
  id: number;
  kind: 'talk' | 'work' | 'review';
  taskId?: string;
  /** For a review, its entry in `review.reviewers`. */
  seat?: string;
  /** For work, the run's head when it began; otherwise the commit to read. */
  commit: string;
  prepared?: Prepared;
  /** A turn has described it. */
  told?: boolean;
  /** What it had said when it was reminded to submit. */
  reminded?: { words: string };
  /** A path that another's lock has kept it off. */
  wanted?: string;
  /** How often it has been continued after a denial. */
  denials?: number;
}

export const messageSchema = z.object({
  /** An agent's id, `user`, or `engine`, whose words are the only ones that aren't quoted. */
  from: z.string(),
  text: z.string(),
  /** `now` wakes an idle agent; `soon` first waits a moment for company; `never` rides on a prompt that was due anyway. */
  wakes: z.enum(['now', 'soon', 'never']),
});
export type Message = z.infer<typeof messageSchema> & {
  id: string;
  at: number;
  /** Where it was said, unless to this agent alone. */
  via?: string;
  /** It interrupted a turn, and opens the next prompt. */
  urgent?: boolean;
  /** It was in a prompt that the provider turned away. */
  again?: boolean;
};

/** A prompt that is due although nothing new has happened. */
export const followUpSchema = z.object({ kind: z.enum(['remind', 'continue', 'denied']), why: z.string() });
export type FollowUp = z.infer<typeof followUpSchema>;

export interface Turn {
  number: number;
  startedAt: number;
  jobId?: number;
  taskId?: string;
  attempt?: number;
  /** What the prompt holds: the role's briefing, the job, a reminder or continuation, messages, the call to sum up. */
  briefing: boolean;
  job: boolean;
  owed?: FollowUp;
  messages: Message[];
  sumUp: boolean;
  /** It carries the crew's news from that time on. */
  newsSince?: number;
  sent: boolean;
  cancelling: boolean;
}

export interface Timer {
  label: string;
  message: string;
  dueAt: number;
  everyMs?: number;
  /** It ends with this task. */
  taskId?: string;
}

export interface Agent {
  id: string;
  role: string;
  provider: string;
  /** The agent that it is below. Only the lead has none. */
  parent?: string;
  /** What whoever created it wanted it to know. */
  background?: { by: string; text: string };
  capabilities: Capability[];
  /** The models that it should use, in order of preference. */
  wishes: ModelRequest[];
  /** Its wishes have changed since its process started. */
  recast: boolean;
  process: 'down' | 'starting' | 'live' | 'stopping';
  /** Counts its processes, so that news of an earlier one can be told apart. */
  generation: number;
  /** Where its process and worktree are, unless on the server's machine. */
  worker?: { id: string; name: string };
  /** Only in a cluster. `stranded` waits for a worker; `leaving` is on one that drains. */
  placing?: 'placed' | 'stranded' | 'leaving' | 'displaced';
  session?: Session;
  /** Its session has been told its role. */
  briefed: boolean;
  job?: Job;
  turn?: Turn;
  turns: number;
  owed?: FollowUp;
  inbox: Message[];
  /** The messages of turns that were cut short. If the session is lost too, they are delivered to the new one. */
  inDoubt: Message[];
  /** The task of its latest turn, which is charged for whatever cost is reported next. */
  lastTaskId?: string;
  /** A task whose unfinished work is in its worktree and not yet on the task's branch. */
  unsaved?: string;
  /** Crashes and errors since it last finished a turn. */
  setbacks: number;
  notBefore: number;
  words: string;
  ended?: 'completed' | 'failed';
  hasWorktree: boolean;
  context?: { used: number; size: number };
  spend: Spend;
  costCounter?: number;
  /** What a person said to its requests for permission. Each answer is used once. */
  answers: Map<string, Answer>;
  /** When it last started or ended a turn, or did something that the journal shows. */
  activeAt: number;
  /** When it was last told what the others are doing. */
  newsAt?: number;
  /** For each agent that it has woken since either of them last did any work: in how many turns, and the latest. */
  calls: Map<string, { rounds: number; turn: number; hushed?: boolean }>;
  /** By label. */
  timers: Map<string, Timer>;
  timersFired: number;
  /** A commit that it has asked for, and what came of the last. */
  checkpoint?: { id: number; message: string; files?: string[]; locked?: string[] };
  checkpointed?: { ok: boolean; text: string };
}

export type AgentStatus = 'creating' | 'running' | 'idle' | 'completed' | 'failed';

export function agentStatus(agent: Agent): AgentStatus {
  if (agent.ended) return agent.ended;
  if (agent.turn) return 'running';
  return agent.turns === 0 && (agent.job || agent.process === 'starting') ? 'creating' : 'idle';
}

export function assign(agent: Agent, job: Job): void {
  agent.job = job;
  agent.hasWorktree = true;
  if (job.kind !== 'talk') Object.assign(agent, { owed: undefined, setbacks: 0, checkpoint: undefined });
}

/** The lead and reviewers only read. */
export const mayEdit = ({ role, job }: Agent): boolean => job?.kind === 'work' && !isReviewer(role);

/** How many of the waiting messages fit in that many characters. The first always does. */
export function countMessagesWithin(inbox: readonly Message[], mostChars: number): number {
  let chars = 0;
  for (const [index, { text }] of inbox.entries()) {
    chars += text.length;
    if (chars > mostChars) return Math.max(1, index);
  }
  return inbox.length;
}
