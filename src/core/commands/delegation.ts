import { z } from 'zod';
import { LEAD, workerRoles } from '../base/roles.ts';
import { listed, paragraphs } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { cancelTurns } from '../rules/inbox.ts';
import { createAgent } from '../rules/staffing.ts';
import { cycleWith } from '../state/graph.ts';
import { isBelow, superiors } from '../state/hierarchy.ts';
import { chooseModel } from '../state/roster.ts';
import { freeTaskId, livingAgents, maxAgents, taskOf, tasksOf } from '../state/run.ts';
import { isClosed, type Task } from '../state/task.ts';
import {
  type Call,
  command,
  type Done,
  done,
  findSubordinate,
  findTask,
  idField,
  line,
  prose,
  refuse,
} from './command.ts';
import { dropTask } from './dropping.ts';
import { declareTasks } from './planning.ts';
import { movableTask } from './task-command.ts';

const MAX_LEVELS = 4;
/** How many tasks one agent may delegate in a run. The lead is limited by `limits.replans` instead. */
const MAX_DELEGATED = 50;

const taskDescription = prose.trim().min(1);

function delegateNewTask(
  call: Call,
  to: { id: string; role: string },
  description: string,
  id?: string,
  dependsOn?: string[],
): Done {
  const { run, by, agent } = call;
  if (agent && by !== LEAD && tasksOf(run).filter((task) => task.by === by).length >= MAX_DELEGATED) {
    refuse(`You have delegated ${MAX_DELEGATED} tasks, which is the most. Ask the lead.`);
  }
  const taskId = id ?? freeTaskId(run, `task-${run.tasks.size + 1}`);
  const partOf = agent?.job?.kind === 'work' ? agent.job.taskId : undefined;
  // A part would land by itself, whether or not this candidate is chosen.
  if (partOf && taskOf(run, partOf).candidate) refuse("This task can't be split up. Do all of it yourself.");
  const { events } = declareTasks(call, [{ taskId, role: to.role, description, dependsOn }], { partOf });
  const after = partOf ? ' End your turn without submitting, and your own task comes back when it has landed.' : '';
  return done(`The task ${taskId} goes to ${to.id}; that is also its delegationId.${after}`, ...events, {
    type: 'task.assigned',
    taskId,
    agentId: to.id,
    by,
  });
}

/** True if the caller is the user, the lead, the task's creator, or above the task's author. */
function mayDirect({ run, agent: caller }: Call, task: Task): boolean {
  const author = task.agentId === undefined ? undefined : run.agents.get(task.agentId);
  return (
    !caller || caller.id === LEAD || task.by === caller.id || (author !== undefined && isBelow(run, author, caller.id))
  );
}

/** Assigns an existing task to an agent. */
function delegateExistingTask(call: Call, task: Task, agentId: string, text: string, dependsOn: string[]): Done {
  const { run, by } = call;
  if (!mayDirect(call, task)) refuse(`${task.id} is not yours to delegate. Leave out dagTaskId to make a new task.`);
  if (task.phase !== 'open' && task.phase !== 'working') {
    refuse(`${task.id} is past being delegated: it is ${task.phase}.`);
  }
  const cycle = cycleWith(
    run,
    task,
    dependsOn.map((id) => findTask(run, id).id),
  );
  if (cycle) refuse(`That would form a cycle: ${cycle.join(' > ')}.`);
  return done(
    `${task.id} goes to ${agentId}; that is also its delegationId.`,
    ...cancelTurns(run, task),
    { type: 'task.assigned', taskId: task.id, agentId, by, instructions: { by, text } },
    { type: 'task.linked', taskId: task.id, dependsOn },
  );
}

export const delegationCommands = [
  command({
    name: 'create_agent',
    description: 'Adds an agent below you. A `task` becomes a task of the graph, assigned to it.',
    who: 'delegators',
    addsWork: true,
    fields: {
      role: line.toLowerCase(),
      task: taskDescription.optional(),
      context: prose.optional(),
      model: line.optional(),
      provider: line.optional(),
    },
    decide({ role, task, context, model, provider }, call) {
      const { run, by, agent } = call;
      const roles = workerRoles(run.roster.roles).map(({ id }) => id);
      if (!roles.includes(role)) refuse(`There is no role "${role}". The roles are: ${roles.join(', ')}.`);
      const { providers } = run.roster;
      if (provider && !providers.some((id) => id.toLowerCase() === provider.toLowerCase())) {
        refuse(`The provider "${provider}" is not installed. These are: ${listed(providers)}.`);
      }
      if (livingAgents(run).length >= maxAgents(run)) {
        refuse(
          `The crew is at its limit of ${maxAgents(run)} agents. Use an idle one, end one, or have the lead call request_limit_change.`,
        );
      }
      if (agent && superiors(run, agent).length >= MAX_LEVELS) {
        refuse(`A crew goes ${MAX_LEVELS} levels below its lead at most.`);
      }

      const choice = chooseModel(run, role, { named: [provider, model].filter(Boolean).join(':') || undefined });
      const background = context ? { by, text: context } : undefined;
      const { agentId: id, events } = createAgent(run, role, choice, { parent: agent?.id ?? LEAD, background });
      const given = task
        ? delegateNewTask(call, { id, role }, task)
        : done('It starts when it gets a task or a message.');
      return done(`Created ${id}. ${given.text}`, ...events, ...given.events);
    },
  }),

  command({
    name: 'delegate',
    description: 'Gives an agent below you a new task, or with `dagTaskId` one of the graph.',
    who: 'delegators',
    addsWork: true,
    fields: {
      to: line,
      task: taskDescription,
      context: prose.optional(),
      dagTaskId: idField.optional(),
      dependsOn: z.array(idField).max(500).optional(),
    },
    decide({ to, task, context, dagTaskId, dependsOn = [] }, call) {
      const agent = findSubordinate(call, to);
      if (agent.id === LEAD) refuse('The lead takes no tasks. Name another agent.');
      const text = paragraphs(task, context);
      const existing = dagTaskId === undefined ? undefined : call.run.tasks.get(dagTaskId);
      return existing
        ? delegateExistingTask(call, existing, agent.id, text, dependsOn)
        : delegateNewTask(call, agent, text, dagTaskId, dependsOn);
    },
  }),

  command({
    name: 'cancel_delegation',
    description: 'Cancels one delegated task, or all those of one agent. The work stays on their branches.',
    who: 'delegators',
    fields: { delegationId: idField.optional(), agentId: line.optional(), reason: prose.optional() },
    decide({ delegationId, agentId, reason }, call) {
      const { run } = call;
      if ((delegationId === undefined) === (agentId === undefined)) refuse('Give either delegationId or agentId.');
      const authorId = agentId && findSubordinate(call, agentId).id;
      const named = delegationId
        ? [findTask(run, delegationId)]
        : tasksOf(run).filter((task) => task.agentId === authorId);
      const tasks = named.filter((task) => task.delegatedBy && !isClosed(task) && mayDirect(call, task));
      if (tasks.length === 0) refuse('No such delegation of yours is open.');
      const events = tasks.flatMap(({ id }): Event[] => dropTask(call, movableTask(run, id), 'cancelled', reason));
      return { text: `Cancelled ${listed(tasks.map(({ id }) => id))}.`, events };
    },
  }),
];
