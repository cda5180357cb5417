import { z } from 'zod';
import { direct } from '../../kinds/prd/direct.ts';
import { isReviewer, LEAD } from '../base/roles.ts';
import { lines, oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { consequences, reportAnswer, settleDecision } from '../rules/answers.ts';
import type { Agent } from '../state/agent.ts';
import { choicesFor } from '../state/approval.ts';
import { mayDelegate } from '../state/hierarchy.ts';
import { parseReviewer } from '../state/roster.ts';
import type { Run } from '../state/run.ts';
import { agentCommands } from './agents.ts';
import { capabilityCommands } from './capabilities.ts';
import { type Call, type Command, command, done, line, prose, Refusal, refuse } from './command.ts';
import { controlCommands } from './control.ts';
import { delegationCommands } from './delegation.ts';
import { fileCommands } from './files.ts';
import { groupCommands } from './groups.ts';
import { knowledgeCommands } from './knowledge.ts';
import { messageCommands } from './messages.ts';
import { peopleCommands } from './people.ts';
import { planningCommands } from './planning.ts';
import { reviewCommands } from './review.ts';
import { steeringCommands } from './steering.ts';
import { templateCommands } from './templates.ts';
import { timerCommands } from './timers.ts';
import { workCommands } from './work.ts';

/** The graph may have changed while the question waited, so the command is decided afresh. */
function carryOut(
  { run, now, library }: Call,
  agentId: string,
  name: string,
  args: unknown,
): { text: string; events: Event[] } {
  const held = findCommand(name);
  try {
    return held.decide(held.schema.parse(args), { run, now, library, by: agentId, agent: run.agents.get(agentId) });
  } catch (error) {
    if (error instanceof Refusal) return done(`It can no longer be done: ${error.message}`);
    throw error;
  }
}

const answering = (name: 'approve' | 'reject', description: string) =>
  command({
    name,
    description,
    who: 'user',
    fields: {
      id: line,
      reason: prose.optional(),
      always: z.boolean().optional().describe('For a permission: allow the like in this project from now on'),
    },
    decide({ id, reason, always }, call) {
      const { run } = call;
      const answer = { approved: name === 'approve', reason: reason || undefined };
      const verb = answer.approved ? 'Approved' : 'Rejected';
      const approval = run.approvals.get(id);
      if (!approval) {
        const decision = run.decisions.get(id);
        if (decision?.status !== 'recorded')
          refuse(`Nothing waits under the id "${id}". It may have been answered already.`);
        return done(`${verb} ${id}.`, ...settleDecision(run, decision, answer));
      }
      const { subject } = approval;
      const events: Event[] = [
        { type: 'approval.closed', id, answer: answer.approved ? 'approved' : 'rejected', reason: answer.reason },
        ...consequences(run, approval, answer),
      ];
      if (always && answer.approved) {
        const rules = subject.kind === 'permission' ? subject.remember : [];
        if (rules.length === 0) refuse(`No rule would allow the like of ${id} safely. Approve it once.`);
        events.push({ type: 'permission.remembered', rules });
      }
      if (subject.kind === 'command') {
        const result = answer.approved ? carryOut(call, subject.agentId, subject.name, subject.args) : done('');
        const text = `The user ${verb.toLowerCase()} your ${subject.name}. ${result.text}`;
        events.push(...result.events, reportAnswer(run, subject.agentId, text, answer, result.events.length === 0));
      }
      return { text: `${verb} ${id}: ${choicesFor(subject)[name]}.`, events };
    },
  });

/** With no agent, the caller is the user. */
export function mayCall({ who }: Command, agent: Agent | undefined): boolean {
  if (!agent) return who !== 'agents';
  if (who === 'delegators') return mayDelegate(agent);
  return who === 'lead' ? agent.id === LEAD : who !== 'user';
}

/** A workflow's plan is fixed and it has no crew to direct, so it takes only these. */
const IN_WORKFLOWS = new Set(
  [
    'approve reject help task_status set_budget pause_run stop_run request_limit_change',
    'pause_task resume_task retry_task reopen_task skip_task cancel_task archive_task restore_task',
    'agent_message direct_message interrupt broadcast query_messages withdraw_message edit_message move_message',
  ].flatMap((names) => names.split(' ')),
);

export const fits = ({ name }: Command, { workflow }: Run): boolean => !workflow || IN_WORKFLOWS.has(name);

export const WHO = {
  anyone: 'anyone',
  agents: 'agents',
  delegators: 'the lead, architects, holders of the delegation capability, and the user',
  lead: 'the lead and the user',
  user: 'the user',
};

const NOISE = ['$schema', 'maxLength', 'minLength', 'maxItems', 'minItems', 'maximum', 'additionalProperties'];

/** The fields as JSON Schema, without the limits: they are generous, and every agent would pay to read them. */
export const fieldsOf = ({ schema }: Command): { type: 'object' } & Record<string, unknown> =>
  JSON.parse(JSON.stringify(z.toJSONSchema(schema), (key, value) => (NOISE.includes(key) ? undefined : value)));

const help = command({
  name: 'help',
  description: 'Lists the commands you may use, or gives the fields of one.',
  who: 'anyone',
  fields: { name: line.optional() },
  decide({ name }, { run, agent }) {
    if (name === undefined) {
      const open = COMMANDS.filter((entry) => mayCall(entry, agent) && fits(entry, run));
      return done(lines(...open.map((entry) => `${entry.name}: ${entry.description}`)));
    }
    const entry = findCommand(name);
    return done(`${entry.name}: ${entry.description}\n${JSON.stringify(fieldsOf(entry))}`);
  },
});

/** Every command there is. It feeds the MCP tools, the REST route, `help` and the reference page. */
export const COMMANDS: readonly Command[] = [
  ...planningCommands,
  direct,
  ...workCommands,
  ...steeringCommands,
  ...reviewCommands,
  ...peopleCommands,
  ...templateCommands,
  ...delegationCommands,
  ...agentCommands,
  ...capabilityCommands,
  ...messageCommands,
  ...groupCommands,
  ...fileCommands,
  ...timerCommands,
  ...knowledgeCommands,
  ...controlCommands,
  answering('approve', 'Says yes to a question or a decision.'),
  answering('reject', 'Says no to a question or a decision. The reason goes back to the crew.'),
  help,
];

export const commandNamed = (name: string): Command | undefined =>
  COMMANDS.find((entry) => entry.name === name.trim().toLowerCase());

const findCommand = (name: string): Command =>
  commandNamed(name) ?? refuse(`There is no command "${oneLine(name, 100)}". \`help\` lists them.`);

const EVERYDAY = {
  lead: ['declare_tasks', 'add_task', 'retry_task', 'skip_task', 'cancel_task', 'task_status', 'decision', 'help'],
  planner: ['direct', 'declare_tasks', 'task_status', 'decision', 'help'],
  worker: ['complete_task', 'decision', 'help'],
};

/** The tools that an agent of this role is shown. `command` reaches the rest. */
export function toolsFor(run: Run, role: string) {
  if (run.workflow) return [];
  const reviews = isReviewer(role) || run.settings.review.reviewers.some((seat) => parseReviewer(seat).role === role);
  const names =
    role === LEAD
      ? EVERYDAY[run.prd ? 'planner' : 'lead']
      : [...(reviews ? ['submit_review'] : []), ...(role === 'architect' ? ['create_agent'] : []), ...EVERYDAY.worker];
  return [
    ...names
      .map(findCommand)
      .map((entry) => ({ name: entry.name, description: entry.description, inputSchema: fieldsOf(entry) })),
    {
      name: 'command',
      description: 'Runs any crew command that `help` lists.',
      inputSchema: {
        type: 'object' as const,
        properties: { name: { type: 'string' }, args: { type: 'object', additionalProperties: true } },
        required: ['name'],
      },
    },
  ];
}
