import { z } from 'zod';
import { turnEndSchema } from '../base/outcomes.ts';
import { LEAD } from '../base/roles.ts';
import { fitting } from '../rules/inbox.ts';
import { type Agent, followUpSchema, messageSchema } from '../state/agent.ts';
import { agentOf, type Run, taskOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

const agentId = z.string();

/** Does the agent still have what it was doing in its turn in hand? */
export function isStillOnJob(run: Run, { job, turn }: Agent): boolean {
  if (turn?.jobId !== job?.id) return false;
  return job?.kind !== 'work' || job.taskId === undefined || taskOf(run, job.taskId).phase === 'working';
}

/** Ends a turn that did not run its course. A prompt that never left is taken back; one that did is never repeated. */
export function interruptTurn(run: Run, agent: Agent, why: string): void {
  const { turn } = agent;
  if (!turn) return;
  const unfinished = isStillOnJob(run, agent);
  if (turn.sent) {
    agent.inDoubt.push(...turn.messages);
    if (unfinished) agent.owed = { kind: 'continue', why };
  } else {
    agent.inbox.unshift(...turn.messages);
    if (turn.sumUp) run.lead.summedUp = false;
    if (unfinished) agent.owed = turn.owed;
    if (unfinished && agent.job && turn.job && !turn.owed) agent.job.told = false;
  }
  agent.turn = undefined;
}

export const turnEvents = {
  'message.queued': defineEvent({ to: agentId, message: messageSchema }, (run, { to, message, at }) => {
    // A workflow has no lead to hear of a failure: its plan says what follows.
    if (to === LEAD && run.workflow) return;
    agentOf(run, to).inbox.push({ ...message, id: `m${++run.made.messages}`, at });
  }),

  'turn.started': defineEvent(
    { agentId, sumUp: z.boolean(), news: z.boolean() },
    (run, { agentId, sumUp, news, at }) => {
      const agent = agentOf(run, agentId);
      const { job, owed, briefed } = agent;
      const task = job?.taskId === undefined ? undefined : taskOf(run, job.taskId);
      const wanted = job !== undefined && (job.kind !== 'work' || task?.phase === 'working');
      agent.turn = {
        number: ++agent.turns,
        startedAt: at,
        jobId: job?.id,
        taskId: task?.id,
        attempt: task?.attempt,
        briefing: !briefed,
        job: wanted && (!job.told || !briefed || owed?.kind === 'continue'),
        owed,
        messages: agent.inbox.splice(0, fitting(agent.inbox)),
        sumUp,
        newsSince: news ? agent.newsAt : undefined,
        sent: false,
        cancelling: false,
      };
      Object.assign(agent, { owed: undefined, lastTaskId: task?.id ?? agent.lastTaskId });
      if (news || !briefed) agent.newsAt = at;
      agent.activeAt = at;
      if (job) job.told = true;
      if (sumUp) run.lead.summedUp = true;
    },
  ),

  'turn.sent': defineEvent({ agentId }, (run, event) => {
    const agent = agentOf(run, event.agentId);
    agent.briefed = true;
    if (agent.turn) agent.turn.sent = true;
  }),

  'turn.cancelling': defineEvent({ agentId }, (run, event) => {
    const { turn } = agentOf(run, event.agentId);
    if (turn) turn.cancelling = true;
  }),

  'turn.ended': defineEvent({ agentId, end: turnEndSchema }, (run, { agentId, end, at }) => {
    const agent = agentOf(run, agentId);
    agent.activeAt = at;
    agent.words = end.words || agent.words;
    if (end.reason === 'lost') agent.process = 'down';
    if (agent.turn && (end.reason === 'unavailable' || end.reason === 'signed_out')) {
      // The model may have seen none of that prompt.
      agent.inbox.unshift(...agent.turn.messages.splice(0).map((message) => ({ ...message, again: true })));
      if (agent.turn.briefing) agent.briefed = false;
    }
    if (end.reason !== 'finished') return interruptTurn(run, agent, end.detail ?? 'it was cancelled');
    if (agentId === LEAD && agent.turn?.sumUp && run.lead.summedUp) run.lead.summary = end.words;
    if (agentId === LEAD && run.prd) Object.assign(run.prd, { rounds: run.prd.rounds + 1, opening: false });
    if ((agent.turn?.startedAt ?? 0) >= (run.outages.get(agent.provider)?.until ?? 0))
      run.outages.delete(agent.provider);
    Object.assign(agent, { turn: undefined, inDoubt: [], setbacks: 0 });
  }),

  'agent.reminded': defineEvent({ agentId, owed: followUpSchema }, (run, { agentId, owed }) => {
    const agent = agentOf(run, agentId);
    agent.owed = owed;
    if (agent.job && owed.kind === 'denied') agent.job.denials = (agent.job.denials ?? 0) + 1;
    else if (agent.job) agent.job.reminded = { words: agent.words };
  }),
};
