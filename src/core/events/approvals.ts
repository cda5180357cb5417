import { z } from 'zod';
import type { Answer, Subject } from '../state/approval.ts';
import { QUEUE } from '../state/approval.ts';
import { claim } from '../state/lock.ts';
import { resetExchanges } from '../state/post.ts';
import type { Run } from '../state/run.ts';
import { agentOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

const id = z.string();

/** An agent keeps the answer to its request for permission. Any other answer renews the lead's limits. */
function noteAnswer(run: Run, subject: Subject | undefined, answer: Answer): void {
  if (subject?.kind === 'permission') agentOf(run, subject.agentId).answers.set(subject.what, answer);
  else Object.assign(run.lead, { replans: [], nudges: 0 });
}

/** Lets the queue or an agent try again from the start. One overflow is kept, so that a new session is briefed. */
function clearFault(run: Run, of: string): void {
  if (of === QUEUE) run.queue.batch = undefined;
  const agent = run.agents.get(of);
  if (agent) Object.assign(agent, { failures: 0, notBefore: 0, overflows: agent.overflows && 1 });
}

export const approvalEvents = (subjectSchema: z.ZodType<Subject>) => ({
  /** A person is asked a question. */
  'approval.opened': defineEvent(
    { id, subject: subjectSchema, summary: z.string() },
    (run, { id, subject, summary, at }) => {
      if (!run.decisions.has(id)) run.counters.questions++;
      run.approvals.set(id, { id, subject, summary, at });
    },
  ),

  'approval.closed': defineEvent(
    { id, answer: z.enum(['approved', 'rejected', 'withdrawn']), reason: z.string().optional() },
    (run, { id, answer, reason }) => {
      const subject = run.approvals.get(id)?.subject;
      run.approvals.delete(id);
      if (answer !== 'withdrawn') noteAnswer(run, subject, { approved: answer === 'approved', reason });
      if (subject?.kind === 'provider') run.outages.delete(subject.provider);
      if (subject?.kind === 'environment') run.queue.broken = undefined;
      if (subject?.kind === 'fault') clearFault(run, subject.of);
    },
  ),

  /** An agent's request for permission was allowed or denied. `writes` are the paths that it may now change. */
  'permission.judged': defineEvent(
    {
      agentId: id,
      what: z.string(),
      allowed: z.boolean(),
      by: z.string(),
      why: z.string(),
      writes: z.array(z.string()),
    },
    (run, { agentId, what, writes, at }) => {
      const agent = Object.assign(agentOf(run, agentId), { activeAt: at });
      agent.answers.delete(what);
      claim(run, agent.job?.taskId, writes);
      if (writes.length > 0) resetExchanges(run, agentId);
    },
  ),

  /** The user chose "always allow". The store keeps these rules for the project's later runs. */
  'permission.remembered': defineEvent({ rules: z.array(z.string()) }, () => {}),

  'decision.recorded': defineEvent(
    { id, by: z.string(), title: z.string(), rationale: z.string(), pending: z.boolean() },
    (run, { id, by, title, rationale, pending, at }) => {
      run.counters.questions++;
      run.decisions.set(id, { id, by, title, rationale, status: pending ? 'pending' : 'recorded', at });
    },
  ),

  'decision.settled': defineEvent({ id, accepted: z.boolean(), reason: z.string().optional() }, (run, event) => {
    const decision = run.decisions.get(event.id);
    if (decision) Object.assign(decision, { status: event.accepted ? 'accepted' : 'rejected', reason: event.reason });
  }),
});
