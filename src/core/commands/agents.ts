import { LEAD, USER } from '../base/roles.ts';
import { lines, listed, oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { cancelTurn, passOnWords } from '../rules/inbox.ts';
import type { Agent } from '../state/agent.ts';
import { agentStatus } from '../state/agent.ts';
import { isBelow } from '../state/hierarchy.ts';
import { locksOf } from '../state/lock.ts';
import type { Run } from '../state/run.ts';
import { approvalsOf, livingAgents, maxAgents, tasksOf } from '../state/run.ts';
import type { Task } from '../state/task.ts';
import { command, done, findSubordinate, line, prose, refuse } from './command.ts';

/** One line about an agent. With `inFull`, it also gives the agent's model and parent. */
function describeAgent(run: Run, agent: Agent, inFull: boolean): string {
  const { id, job, parent, provider, session } = agent;
  const locks = locksOf(run, id).map((path) => JSON.stringify(path));
  const facts = [
    agentStatus(agent),
    job?.taskId && `${job.kind === 'work' ? 'on' : 'reviewing'} ${job.taskId}`,
    inFull && (session?.model ?? provider),
    inFull && parent && `below ${parent}`,
    locks.length > 0 && `locks ${listed(locks)}`,
  ];
  return `${id}: ${facts.filter(Boolean).join('; ')}`;
}

/** A command that lists agents: the whole crew in full, or else briefly all but the caller. */
const listAgentsCommand = (name: string, description: string, wholeCrew: boolean) =>
  command({
    name,
    description,
    who: 'anyone',
    fields: {},
    decide(_, { run, by }) {
      const agents = livingAgents(run);
      const heading = wholeCrew && `${plural(agents.length, 'agent')} of ${maxAgents(run)} at most.`;
      const rows = agents
        .filter(({ id }) => wholeCrew || id !== by)
        .map((agent) => describeAgent(run, agent, wholeCrew));
      return done(lines(heading, ...rows) || 'You are alone.');
    },
  });

/** The user's reason for ending agents goes to those who take over their tasks, or with no task to the lead. */
function passOnReason(run: Run, tasks: Task[], text: string): Event[] {
  if (tasks.length === 0) return passOnWords(run, LEAD, { approved: false, reason: text });
  return tasks.map(({ id: taskId }) => ({ type: 'task.instructed', taskId, instructions: { by: USER, text } }));
}

export const agentCommands = [
  listAgentsCommand('query_crew', 'Lists the whole crew: what each does, on which model, below whom.', true),
  listAgentsCommand('query_peers', 'Lists the other agents, and what each does.', false),

  command({
    name: 'terminate_agent',
    description: 'Ends an agent and all below it. Their work is saved, and their tasks go on with other agents.',
    who: 'delegators',
    fields: { agentId: line, reason: prose.optional() },
    decide({ agentId, reason: why }, call) {
      const { run, by } = call;
      const { id } = findSubordinate(call, agentId);
      if (id === LEAD) refuse('The lead stays. Restart it, or stop the run.');
      const agents = livingAgents(run).filter((agent) => agent.id === id || isBelow(run, agent, id));
      const ids = agents.map((agent) => agent.id);
      const tasks = tasksOf(run).filter(
        (task) => ids.includes(task.agentId ?? '') && ['working', 'submitted'].includes(task.phase),
      );
      const reason = `ended by ${by}${why ? `: ${oneLine(why, 600)}` : ''}`;
      const next =
        tasks.length > 0
          ? ` Other agents go on with ${listed(tasks.map((task) => task.id))}, unless that is cancelled.`
          : '';
      return done(
        `Ended ${listed(ids)}.${next}`,
        ...agents.flatMap(cancelTurn),
        ...tasks.map((task): Event => ({ type: 'task.deferred', taskId: task.id, dependsOn: [] })),
        ...ids.map((each): Event => ({ type: 'agent.ended', agentId: each, as: 'completed', reason })),
        ...(by === USER && why ? passOnReason(run, tasks, `I ended ${listed(ids)}. ${why}`) : []),
      );
    },
  }),

  command({
    name: 'restart_agent',
    description: "Ends an agent's process and starts it again, with its session and its files.",
    who: 'delegators',
    fields: { agentId: line },
    decide({ agentId }, call) {
      const { run, by } = call;
      const agent = findSubordinate(call, agentId);
      const faults = approvalsOf(run)
        .filter(({ subject }) => subject.kind === 'fault' && subject.of === agent.id)
        .map(({ id }): Event => ({ type: 'approval.closed', id, answer: 'withdrawn' }));
      const restarted: Event = { type: 'agent.restarted', agentId: agent.id, by };
      return done(`${agent.id} is restarted.`, ...cancelTurn(agent), restarted, ...(by === 'user' ? faults : []));
    },
  }),

  command({
    name: 'set_model',
    description: "Changes an agent's model, from its next turn on. With no match, it keeps the one it has.",
    who: 'delegators',
    fields: { agentId: line, model: line, effort: line.optional() },
    decide({ agentId, model, effort }, call) {
      const { id } = findSubordinate(call, agentId);
      const modelChanged: Event = { type: 'agent.recast', agentId: id, wishes: [{ model, effort }] };
      const wish = effort ? `${model} with ${effort} effort` : model;
      return done(`${id} will use ${wish} from its next turn, if its provider lists it.`, modelChanged);
    },
  }),
];
