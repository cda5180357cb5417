import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import type { Group } from '../state/post.ts';
import { hasLead, type Run, taskOf } from '../state/run.ts';
import { isClosed, type Task } from '../state/task.ts';
import { firstEvents } from './rule.ts';

const MIN_GROUP_SIZE = 3;

const unfinishedTasks = (run: Run, ids: string[]) => ids.map((id) => taskOf(run, id)).filter((task) => !isClosed(task));

/** The agents that have started on those of these tasks that are unfinished. */
const activeAuthors = (run: Run, ids: string[]) => [
  ...new Set(unfinishedTasks(run, ids).flatMap(({ starts, agentId }) => (starts > 0 && agentId ? [agentId] : []))),
];

/** Adds the new authors of an automatic group's tasks, and archives the group once those tasks have ended. */
function updateGroup(run: Run, { name, taskIds = [], members, left }: Group): Event[] {
  if (unfinishedTasks(run, taskIds).length === 0) return [{ type: 'group.archived', name }];
  const newcomers = activeAuthors(run, taskIds).filter((id) => !members.includes(id) && !left.includes(id));
  return newcomers.length > 0 ? [{ type: 'group.changed', name, members: [...members, ...newcomers] }] : [];
}

/** Creates a group for the authors of a task's dependencies, unless one of the `existing` groups covers them. */
function createGroup(run: Run, { id, phase, dependsOn }: Task, existing: Group[]): Event[] {
  if (phase !== 'open' || dependsOn.length < MIN_GROUP_SIZE) return [];
  const name = `for:${id}`;
  const members = activeAuthors(run, dependsOn);
  if (members.length < MIN_GROUP_SIZE || run.groups.has(name.toLowerCase())) return [];
  if (existing.some(({ taskIds }) => dependsOn.every((other) => taskIds?.includes(other)))) return [];
  return [
    {
      type: 'group.created',
      name,
      members: hasLead(run) ? [LEAD, ...members] : members,
      roles: [],
      taskIds: dependsOn,
    },
  ];
}

/**
 * Gives a message group to three or more agents whose tasks have a common dependant, until those tasks have all ended.
 * Nobody is prompted because of it.
 */
export function updateGroups(run: Run): Event[] {
  const automatic = [...run.groups.values()].filter((group) => group.taskIds && !group.archived);
  const updates = firstEvents(automatic, (group) => updateGroup(run, group));
  if (updates.length > 0 || run.agents.size <= MIN_GROUP_SIZE) return updates;
  return firstEvents(run.tasks.values(), (task) => createGroup(run, task, automatic));
}
