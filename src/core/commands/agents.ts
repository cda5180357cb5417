import { cancelTurn } from '../crew/inbox.ts';
import type { Event } from '../events.ts';
import { approvalsOf } from '../state.ts';
import { command, done, findAgent, line } from './command.ts';

export const agentCommands = [
  command({
    name: 'restart_agent',
    description: "Ends an agent's process and starts it again, with its session and its files.",
    who: 'lead',
    fields: { agentId: line },
    decide({ agentId }, { run, by }) {
      const agent = findAgent(run, agentId);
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
    who: 'lead',
    fields: { agentId: line, model: line, effort: line.optional() },
    decide({ agentId, model, effort }, { run }) {
      const { id } = findAgent(run, agentId);
      const recast: Event = { type: 'agent.recast', agentId: id, wishes: [{ model, effort }] };
      return done(`${id} will use ${model} from its next turn, if its provider lists it.`, recast);
    },
  }),
];
