import { z } from 'zod';
import type { Event } from '../events/event.ts';
import { choicesFor, eventsAfterAnswer, reportAnswer, settleDecision } from '../rules/answers.ts';
import type { Answer, Approval, SubjectOf } from '../state/approval.ts';
import type { Run } from '../state/run.ts';
import { isFinished } from '../state/run.ts';
import type { Call, Done } from './command.ts';
import { command, done, findCommand, line, prose, Refusal, refuse } from './command.ts';

/** Carries out a command that was held for a person. It is decided afresh, since the run may have changed meanwhile. */
function carryOutHeld({ run, now, library }: Call, { agentId, name, args }: SubjectOf<'command'>): Done {
  const held = findCommand(run, name);
  try {
    return held.decide(held.schema.parse(args), { run, now, library, by: agentId, agent: run.agents.get(agentId) });
  } catch (error) {
    if (error instanceof Refusal) return done(`It can no longer be done: ${error.message}`);
    throw error;
  }
}

const verbOf = ({ approved }: Answer) => (approved ? 'Approved' : 'Rejected');

function answerHeldCommand(call: Call, subject: SubjectOf<'command'>, answer: Answer): Event[] {
  const result = answer.approved ? carryOutHeld(call, subject) : done('');
  const text = `The user ${verbOf(answer).toLowerCase()} your ${subject.name}. ${result.text}`;
  return [...result.events, ...reportAnswer(call.run, subject.agentId, text, answer, result.events.length === 0)];
}

function rememberPermission({ id, subject }: Approval): Event {
  const rules = subject.kind === 'permission' ? subject.remember : [];
  if (rules.length === 0) refuse(`No rule would allow the like of ${id} safely. Approve it once.`);
  return { type: 'permission.remembered', rules };
}

export const nothingWaits = (id: string): string =>
  `Nothing waits under the id "${id}". It may have been answered or withdrawn.`;

/** Accepts or rejects a decision that was recorded without asking for confirmation. */
function answerRecordedDecision(run: Run, id: string, answer: Answer): Done {
  const decision = run.decisions.get(id);
  if (decision?.status !== 'recorded') refuse(nothingWaits(id));
  const unread = isFinished(run) && answer.reason ? ' The run has finished, so no agent reads your words.' : '';
  return done(`${verbOf(answer)} ${id}.${unread}`, ...settleDecision(run, decision, answer));
}

const answerCommand = (name: 'approve' | 'reject', description: string) =>
  command({
    name,
    description,
    who: 'user',
    fields: {
      id: line,
      reason: prose.optional().describe('A reason or a note. It goes to the agent concerned'),
      always: z.boolean().optional().describe('For a permission: allow the like in this project from now on'),
    },
    decide({ id, reason, always }, call) {
      const { run } = call;
      const answer = { approved: name === 'approve', reason: reason || undefined };
      const approval = run.approvals.get(id);
      if (!approval) return answerRecordedDecision(run, id, answer);
      const { subject } = approval;
      const events: Event[] = [
        { type: 'approval.closed', id, answer: answer.approved ? 'approved' : 'rejected', reason: answer.reason },
        ...eventsAfterAnswer(run, approval, answer),
      ];
      if (always && answer.approved) events.push(rememberPermission(approval));
      if (subject.kind === 'command') events.push(...answerHeldCommand(call, subject, answer));
      return { text: `${verbOf(answer)} ${id}: ${choicesFor(run, subject, answer)[name]}.`, events };
    },
  });

export const answerCommands = [
  answerCommand('approve', 'Says yes to a question or a decision.'),
  answerCommand('reject', 'Says no to a question or a decision. The reason goes back to the crew.'),
];
