import { z } from 'zod';
import { QUEUE, subjectSchema } from '../state/approval.ts';
import { claim } from '../state/lock.ts';
import { resetTalkRounds } from '../state/post.ts';
import { agentOf } from '../state/run.ts';
import { defineEvent } from './define.ts';

const id = z.string();

export const approvalEvents = {
  'approval.opened': defineEvent(
    { id, subject: subjectSchema, summary: z.string() },
    (run, { id, subject, summary, at }) => {
      if (!run.decisions.has(id)) run.made.questions++;
      run.approvals.set(id, { id, subject, summary, at });
    },
  ),

  'approval.closed': defineEvent(
    { id, answer: z.enum(['approved', 'rejected', 'withdrawn']), reason: z.string().optional() },
    (run, { id, answer, reason }) => {
      const subject = run.approvals.get(id)?.subject;
      run.approvals.delete(id);
      if (answer !== 'withdrawn' && subject?.kind !== 'permission') Object.assign(run.lead, { replans: [], nudges: 0 });
      if (subject?.kind === 'permission' && answer !== 'withdrawn') {
        agentOf(run, subject.agentId).answers.set(subject.what, { approved: answer === 'approved', reason });
      }
      if (subject?.kind === 'provider') run.outages.delete(subject.provider);
      if (subject?.kind !== 'fault') return;
      if (subject.of === QUEUE) run.queue.batch = undefined;
      const agent = run.agents.get(subject.of);
      if (agent) Object.assign(agent, { setbacks: 0, notBefore: 0 });
    },
  ),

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
      if (writes.length > 0) resetTalkRounds(run, agentId);
    },
  ),

  /** The store keeps these for the project. */
  'permission.remembered': defineEvent({ rules: z.array(z.string()) }, () => {}),

  'decision.recorded': defineEvent(
    { id, by: z.string(), title: z.string(), rationale: z.string(), pending: z.boolean() },
    (run, { id, by, title, rationale, pending, at }) => {
      run.made.questions++;
      run.decisions.set(id, { id, by, title, rationale, status: pending ? 'pending' : 'recorded', at });
    },
  ),

  'decision.settled': defineEvent({ id, accepted: z.boolean(), reason: z.string().optional() }, (run, event) => {
    const decision = run.decisions.get(event.id);
    if (decision) Object.assign(decision, { status: event.accepted ? 'accepted' : 'rejected', reason: event.reason });
  }),
};
