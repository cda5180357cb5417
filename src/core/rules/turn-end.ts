import { backOff } from '../base/back-off.ts';
import { isRefusal, type TurnEnd } from '../base/outcomes.ts';
import { LEAD } from '../base/roles.ts';
import { oneLine, plural, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { currentComparison, isUndecided } from '../state/candidates.ts';
import { isStillOnJob, type Run, taskOf } from '../state/run.ts';
import { bestByEvidence, choose } from './choosing.ts';
import { tellLead } from './inbox.ts';
import { providerRefused } from './outages.ts';
import { ask } from './question.ts';
import { failTask } from './send-back.ts';

/** Gives up on an agent other than the lead. Its task fails; its review goes to a person, and its choice among candidates to the evidence. */
export function giveUpOnAgent(run: Run, agent: Agent, reason: string, evidence?: string): Event[] {
  const ended: Event = { type: 'agent.ended', agentId: agent.id, as: 'failed', reason };
  const { job } = agent;
  if (job?.taskId === undefined) return [ended, tellLead(`${agent.id} was ended: ${reason}`)];
  const task = taskOf(run, job.taskId);
  if (job.kind === 'work') return [...failTask(run, task, reason, evidence), ended];
  const comparison = isUndecided(task) && currentComparison(run, task);
  if (comparison) return [...choose(run, task, bestByEvidence(run, comparison)), ended];
  const role = job.reviewerSpec ?? agent.role;
  if (run.kind.onNoVerdict) {
    return [...run.kind.onNoVerdict(run, task, { agentId: agent.id, reviewerSpec: role, reason }), ended];
  }
  const summary = `Task ${task.id} has no verdict from its ${agent.role}: ${reason}`;
  return [ended, ask(run, { kind: 'review', taskId: task.id, role }, summary)];
}

/** The run can't go on without its lead, so a person is asked about that one. */
function giveUpOrAsk(run: Run, agent: Agent, what: string, detail: string): Event[] {
  const reason = `${agent.id} ${what}: ${oneLine(detail, 600)}`;
  if (agent.id === LEAD) return [ask(run, { kind: 'fault', of: LEAD }, reason)];
  return giveUpOnAgent(run, agent, reason, quote(agent.id, detail));
}

/**
 * Handles a crash, a failed start or an error. The first restart is immediate, and later ones wait longer each time.
 * After `limits.restarts` the agent is given up on, or for the lead, a person is asked.
 */
export function restartOrGiveUp(run: Run, agent: Agent, detail: string, now: number): Event[] {
  const { restarts, retryDelayMs } = run.settings.limits;
  if (agent.failures < restarts) {
    const notBefore = agent.failures === 0 ? now : now + backOff(retryDelayMs, agent.failures - 1);
    return [{ type: 'agent.setback', agentId: agent.id, detail, notBefore }];
  }
  return giveUpOrAsk(run, agent, `broke down after ${plural(agent.failures, 'restart')}`, detail);
}

/** How many new sessions in a row an agent gets, if it outgrows each before it has finished a turn. */
const MAX_NEW_SESSIONS = 3;

/** A session that has outgrown its context refuses every later prompt, so it is dropped. That uses no restart. */
function replaceSession(run: Run, agent: Agent, detail: string): Event[] {
  if (agent.ended) return [];
  const dropped: Event = { type: 'agent.overflowed', agentId: agent.id };
  const { overflows = 0 } = agent;
  if (overflows < MAX_NEW_SESSIONS || !isStillOnJob(run, agent)) return [dropped];
  const what = `outgrew its model's context in ${overflows + 1} sessions in a row`;
  return [dropped, ...giveUpOrAsk(run, agent, what, detail)];
}

/** What the engine saw of a turn, beyond how it ended. */
export interface TurnDetails {
  /** Set if the last thing in the turn was a denied permission. Some providers end the turn when that happens. */
  denied?: string;
  /** The command that signs in to the provider. */
  login?: string;
}

const MAX_DENIALS = 5;

/** Records the end of a turn and what follows from it: a wait for the provider, a follow-up prompt or a restart. */
export function endTurn(run: Run, agent: Agent, end: TurnEnd, now: number, details: TurnDetails = {}): Event[] {
  const { reason, detail = 'it gave no cause', resetsAt } = end;
  const ended: Event = { type: 'turn.ended', agentId: agent.id, end };
  if (isRefusal(reason)) {
    return [ended, ...providerRefused(run, agent, { cause: reason, detail, resetsAt, login: details.login }, now)];
  }
  if (reason === 'context_full') return [ended, ...replaceSession(run, agent, detail)];
  // A cap is fixed when the process starts. The next process gets whatever is then left of the budget.
  if (reason === 'capped') return [ended, { type: 'agent.stopping', agentId: agent.id }];
  return endOrdinaryTurn(run, agent, end, now, details);
}

function endOrdinaryTurn(run: Run, agent: Agent, end: TurnEnd, now: number, details: TurnDetails): Event[] {
  const { id: agentId, turn, job } = agent;
  const { reason, detail = 'it cancelled its own turn' } = end;
  const ended: Event = { type: 'turn.ended', agentId, end };
  if (agent.ended || !isStillOnJob(run, agent)) return [ended];
  if (details.denied && job && !turn?.cancelling && (reason === 'finished' || reason === 'cancelled')) {
    const finished: Event = { ...ended, end: { reason: 'finished', words: end.words || details.denied } };
    if ((job.denials ?? 0) >= MAX_DENIALS) return [finished];
    return [finished, { type: 'agent.reminded', agentId, owed: { kind: 'denied', why: details.denied } }];
  }
  if (reason === 'finished' || turn?.cancelling) return [ended];
  const restart: Event[] = reason === 'error' ? [{ type: 'agent.stopping', agentId }] : [];
  return [ended, ...restart, ...restartOrGiveUp(run, agent, detail, now)];
}
