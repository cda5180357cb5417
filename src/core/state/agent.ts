import { z } from 'zod';
import type { Attachment } from '../base/attachments.ts';
import type { ModelRequest } from '../base/models.ts';
import type { Prepared, Session } from '../base/outcomes.ts';
import { isReviewer, USER } from '../base/roles.ts';
import type { Answer } from './approval.ts';
import type { Capability } from './capabilities.ts';
import type { Spend } from './spend.ts';
import type { Statement } from './submission.ts';

/**
 * What an agent's worktree is set up for. An agent with a `talk` job has no task in hand: it answers messages. It reads
 * the run's branch, or its own work that has not landed yet.
 */
export interface Job {
  /** The sequence number of the event that assigned the job. */
  id: number;
  kind: 'talk' | 'work' | 'review';
  taskId?: string;
  /** For a review, the entry of `review.reviewers` that the agent fills. */
  reviewerSpec?: string;
  /** For work, the run's head when the job began. For other jobs, the commit to read. */
  commit: string;
  /** Set once the worktree is ready. */
  prepared?: Prepared;
  /** True once a prompt has described the job to the agent. */
  described?: boolean;
  /** Set once the agent has been reminded to submit. It holds the agent's last reply before that. */
  reminded?: { words: string };
  /** A path that the agent needs, but that somebody else has locked. */
  awaitedPath?: string;
  /** How often the agent has been told to continue after a denied permission ended its turn. */
  denials?: number;
  /** Set for a `talk` job in which the agent may change files, because a message may ask for that. */
  editing?: Editing;
}

/** What the agent changes while it answers messages is submitted for it. See `rules/late-changes.ts`. */
export interface Editing {
  /** The task whose branch is checked out. Without one, the agent is on the run's head. */
  taskId?: string;
  /** The commit that its folder held when it was last looked at. */
  commit?: string;
  /** The messages that the agent has been sent since then. */
  requests: Statement[];
  /** True if the agent has been prompted since then. */
  uninspected: boolean;
}

export const messageSchema = z.object({
  /** An agent's id, `user` or `engine`. Prompts quote every message except those of the engine. */
  from: z.string(),
  text: z.string(),
  /**
   * When the message causes a prompt. `now` does so at once, `soon` waits briefly for further messages, and `never`
   * waits for a prompt that has another cause.
   */
  wakes: z.enum(['now', 'soon', 'never']),
});
export type Message = z.infer<typeof messageSchema> & {
  id: string;
  at: number;
  attachments?: Attachment[];
  /** Names the group or broadcast that the message was sent to. It is absent for a direct message. */
  via?: string;
  /** True if the message interrupted a turn. It then comes first in the next prompt. */
  urgent?: boolean;
  /** True if the message was already in a prompt that the provider refused or may have forgotten. */
  redelivered?: boolean;
  /** Set if the text is the reason or note of an answer to this request for permission, or to the decision of this title. */
  answers?: { what: string; approved: boolean; isDecision?: boolean };
  /** The agent that it was sent to, if that agent ended before reading it. */
  meantFor?: string;
};

/**
 * A prompt that continues the current job: a reminder to submit, or a request to go on after an interruption or a
 * denied permission. `why` is the tool to call, the cause of the interruption, or the denial.
 */
export const followUpSchema = z.object({ kind: z.enum(['remind', 'continue', 'denied']), why: z.string() });
export type FollowUp = z.infer<typeof followUpSchema>;

/**
 * Why a prompt was sent. `planning` covers every turn of the lead, and `rework` answers a review or any other refusal
 * that is neither red checks nor a conflict. Journals of format 1 have only `unrecorded`.
 */
export const turnCauseSchema = z.enum([
  'planning',
  'first_work',
  'review',
  'rework',
  'red_checks',
  'conflicts',
  'reminders',
  'interruptions',
  'messages',
  'unrecorded',
]);
export type TurnCause = z.infer<typeof turnCauseSchema>;

/** One prompt, and the agent's work on it. */
export interface Turn {
  number: number;
  startedAt: number;
  jobId?: number;
  taskId?: string;
  attempt?: number;
  /** True if the prompt introduces the agent's role and the run. */
  describesRole: boolean;
  /** True if the prompt describes the agent's job. */
  describesJob: boolean;
  followUp?: FollowUp;
  messages: Message[];
  /** The instructions for its task that no earlier prompt has held. */
  instructions: Statement[];
  /** True if the prompt asks the lead for its final summary. */
  sumUp: boolean;
  /** If set, the prompt reports what the other agents have done since this time. */
  newsSince?: number;
  /** True once the prompt has been handed to the agent's process. */
  sent: boolean;
  cancelling: boolean;
}

export interface Timer {
  label: string;
  message: string;
  dueAt: number;
  everyMs?: number;
  /** The timer is cancelled when this task ends. */
  taskId?: string;
}

export interface Agent {
  id: string;
  role: string;
  provider: string;
  /** Set if it has left the provider that it began with. */
  movedBecause?: string;
  /** The agent that this one reports to. Only the lead has none. */
  parent?: string;
  /** Context that the agent's creator gave it for its first prompt. */
  background?: { by: string; text: string };
  capabilities: Capability[];
  /** The models that it should use, in order of preference. */
  wishes: ModelRequest[];
  /** True if `wishes` has changed and the running process does not use the new model yet. */
  modelChanged: boolean;
  /** What it had asked for and not got, before its model was changed. */
  unmatchedWishes?: Agent['wishes'];
  process: 'down' | 'starting' | 'live' | 'stopping';
  /** Goes up with each new process, so that a late report about an earlier process can be ignored. */
  generation: number;
  /** The worker that holds the agent's process and worktree. It is absent for the server's own machine. */
  worker?: { id: string; name: string };
  /**
   * Only set in a cluster. A `stranded` agent waits for a suitable worker, a `leaving` one is on a worker that is
   * shutting down, and a `displaced` one has lost its worker and must be placed again.
   */
  placing?: 'placed' | 'stranded' | 'leaving' | 'displaced';
  session?: Session;
  /** True if the current session has been told the agent's role. A new or compacted session is told again. */
  knowsRole: boolean;
  job?: Job;
  turn?: Turn;
  turns: number;
  followUp?: FollowUp;
  inbox: Message[];
  /**
   * The messages of interrupted turns, and those whose changes have not been saved yet. If the session is lost too, they
   * are delivered again to the new one.
   */
  unconfirmedMessages: Message[];
  /** The task of its latest turn, which is charged for whatever cost is reported next. */
  lastTaskId?: string;
  /** The cause of its latest turn, which is charged in the same way. */
  lastCause?: TurnCause;
  /** A task whose unfinished work is in its worktree and not yet on the task's branch. */
  unsaved?: string;
  /** The number of crashes and errors since the agent last finished a turn. */
  failures: number;
  /** How many of its sessions have outgrown their context since it last finished a turn. */
  overflows?: number;
  /** The agent is not prompted before this time. That is how restarts back off. */
  notBefore: number;
  /** The end of the agent's latest reply. */
  words: string;
  ended?: 'completed' | 'failed';
  hasWorktree: boolean;
  context?: { used: number; size: number };
  spend: Spend;
  costCounter?: number;
  /** A person's answers to the agent's permission requests, by request. Each answer is used once. */
  answers: Map<string, Answer>;
  /** When it last started or ended a turn, or did something that the journal shows. */
  activeAt: number;
  /** When it was last told what the others are doing. */
  newsAt?: number;
  /**
   * Detects agents that only message each other. For each agent that this one has woken since either last did any work,
   * it holds the number of turns that did so, the latest such turn, and whether the lead has been told.
   */
  exchanges: Map<string, { rounds: number; turn: number; reported?: boolean }>;
  /** The agent's timers, by label. */
  timers: Map<string, Timer>;
  timersFired: number;
  /** A commit that the agent has asked for and that has not been made yet. */
  checkpoint?: { id: number; message: string; files?: string[]; locked?: string[] };
  /** The result of the latest checkpoint. */
  checkpointed?: { ok: boolean; text: string };
}

export type AgentStatus = 'creating' | 'running' | 'idle' | 'completed' | 'failed';

export function agentStatus(agent: Agent): AgentStatus {
  if (agent.ended) return agent.ended;
  if (agent.turn) return 'running';
  // A PRD's planner has a job from the start, but is not started until it has something to decide.
  const { job, inbox } = agent;
  const hasWork = job && (job.taskId !== undefined || inbox.some(({ wakes }) => wakes !== 'never'));
  return agent.turns === 0 && (hasWork || agent.process === 'starting') ? 'creating' : 'idle';
}

/** Gives an agent a job. A job on a task also clears what was left from the previous job. */
export function assign(agent: Agent, job: Job): void {
  agent.job = job;
  agent.hasWorktree = true;
  if (job.kind === 'talk') return;
  Object.assign(agent, { followUp: undefined, failures: 0, overflows: undefined, checkpoint: undefined });
}

/** True if the agent may change files. The lead and reviewers only read. */
export const mayEdit = ({ role, job }: Agent): boolean =>
  job?.editing !== undefined || (job?.kind === 'work' && !isReviewer(role));

/** True while the agent's folder may hold changes that it made for a message, and that nobody has looked for yet. */
export const mayHaveEdited = ({ job }: Agent): boolean => job?.editing?.uninspected === true;

/** True if a message from the user waits to prompt this agent. */
export const hasUserMessage = ({ inbox }: Agent): boolean =>
  inbox.some(({ from, wakes }) => from === USER && wakes === 'now');

/** True if the agent has finished answering, so that it is time to look for such changes. */
export const needsInspection = (agent: Agent): boolean => mayHaveEdited(agent) && !agent.turn && !agent.followUp;

/** How many of the waiting messages fit in that many characters. The first always does. */
export function countMessagesWithin(inbox: readonly Message[], maxChars: number): number {
  let chars = 0;
  for (const [index, { text }] of inbox.entries()) {
    chars += text.length;
    if (chars > maxChars) return Math.max(1, index);
  }
  return inbox.length;
}
