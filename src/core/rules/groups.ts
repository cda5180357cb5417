import { LEAD } from '../base/roles.ts';
import type { Event } from '../events/event.ts';
import { type Run, taskOf } from '../state/run.ts';
import { isClosed } from '../state/task.ts';

const CROWD = 3;

/** Three or more agents whose tasks have a common dependant get a group, until those tasks have all ended. It prompts nobody. */
export function updateGroups(run: Run): Event[] {
  const made = [...run.groups.values()].filter((group) => group.taskIds && !group.archived);
  const unfinished = (ids: string[]) => ids.map((id) => taskOf(run, id)).filter((task) => !isClosed(task));
  const workers = (ids: string[]) => [
    ...new Set(unfinished(ids).flatMap((task) => (task.starts > 0 && task.agentId) || [])),
  ];

  for (const { name, taskIds = [], members, left } of made) {
    if (unfinished(taskIds).length === 0) return [{ type: 'group.archived', name }];
    const newcomers = workers(taskIds).filter((id) => !members.includes(id) && !left.includes(id));
    if (newcomers.length > 0) return [{ type: 'group.changed', name, members: [...members, ...newcomers] }];
  }
  if (run.agents.size <= CROWD) return [];
  for (const { id, phase, dependsOn } of run.tasks.values()) {
    if (phase !== 'open' || dependsOn.length < CROWD) continue;
    const name = `for:${id}`;
    const members = workers(dependsOn);
    if (members.length < CROWD || run.groups.has(name.toLowerCase())) continue;
    if (made.some(({ taskIds }) => dependsOn.every((other) => taskIds?.includes(other)))) continue;
    return [{ type: 'group.created', name, members: [LEAD, ...members], roles: [], taskIds: dependsOn }];
  }
  return [];
}
