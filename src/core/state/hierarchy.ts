import { LEAD } from '../base/roles.ts';
import type { Agent } from './agent.ts';
import { CAPABILITIES } from './capabilities.ts';
import type { Run } from './run.ts';

/** The ids of an agent's parent, its parent's parent, and so on up to the lead. */
export function superiors(run: Run, { parent }: Agent): string[] {
  const above = parent === undefined ? undefined : run.agents.get(parent);
  return above ? [above.id, ...superiors(run, above)] : [];
}

export const isBelow = (run: Run, agent: Agent, id: string): boolean => superiors(run, agent).includes(id);

export const mayDelegate = ({ role, capabilities }: Agent): boolean =>
  role === LEAD || role === 'architect' || capabilities.some((held) => CAPABILITIES[held].delegates);

/** True if one of the agent's capabilities lets it take jobs of this role. */
export const canSubstituteFor = ({ capabilities }: Agent, role: string): boolean =>
  capabilities.some((held) => CAPABILITIES[held].substitutesFor === role);
