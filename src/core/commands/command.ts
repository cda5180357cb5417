import { z } from 'zod';
import { LEAD } from '../base/roles.ts';
import { listed, oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isBelow, mayDelegate } from '../state/hierarchy.ts';
import type { Knowledge } from '../state/knowledge.ts';
import { livingAgents, type Run } from '../state/run.ts';
import type { Task } from '../state/task.ts';

/** What a project knows beyond this run. */
export interface ProjectKnowledge {
  recall(query: string): Knowledge[];
  /** The text of a skill. */
  skill(name: string): string | undefined;
}

export interface Call {
  run: Run;
  /** An agent's id, or `user`. It comes from the token, never from an argument. */
  by: string;
  /** The calling agent; absent for the user. */
  agent?: Agent;
  now: number;
  library: ProjectKnowledge;
}

export interface Done {
  text: string;
  events: Event[];
}

/** Thrown by a command to say what was wrong and what to do next. The command path turns it into a value. */
export class Refusal extends Error {
  /** What is worth noting about the refusal itself. */
  events: Event[] = [];
}

export function refuse(text: string, ...events: Event[]): never {
  throw Object.assign(new Refusal(text), { events });
}

export interface Command<Args = unknown> {
  name: string;
  description: string;
  /** `lead` and `delegators` include the user. */
  who: 'anyone' | 'agents' | 'delegators' | 'lead' | 'user';
  schema: z.ZodType<Args>;
  /** It adds or restarts work, so it counts towards `limits.replans` and takes up a finished run again. */
  addsWork?: boolean;
  /** It takes up a finished run again, though it adds no work by itself. */
  reopens?: boolean;
  /** When an agent calls it, a person must agree first. Gives the question. */
  asks?(args: Args, call: Call): string;
  decide(args: Args, call: Call): Done;
}

export function command<Shape extends z.ZodRawShape>(
  spec: Omit<Command<z.infer<z.ZodObject<Shape>>>, 'schema'> & { fields: Shape },
): Command<z.infer<z.ZodObject<Shape>>> {
  const { fields, ...rest } = spec;
  return { ...rest, schema: z.strictObject(fields) };
}

export const done = (text: string, ...events: Event[]): Done => ({ text, events });

export const line = z.string().trim().min(1).max(1000);
export const prose = z.string().max(65_536);

const MESSAGE_BYTES = 256 * 1024;

export const content = z
  .string()
  .min(1)
  .refine((text) => new TextEncoder().encode(text).length <= MESSAGE_BYTES, 'The text holds 256 KB at most');

/** Models write numbers for ids such as "1". */
export const idField = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().trim().min(1).max(100),
);

export function findTask(run: Run, id: string): Task {
  return (
    run.tasks.get(id) ??
    refuse(`There is no task "${id}". The tasks are: ${listed([...run.tasks.keys()], 30) || 'none'}.`)
  );
}

/** By id, by role where it has one agent, or by a prefix that only one id has. */
export function findAgent(run: Run, name: string): Agent {
  const wanted = name.replace(/^@/, '').toLowerCase() || '@';
  const exact = run.agents.get(wanted);
  if (exact?.ended) refuse(`${exact.id} has ended.`);
  if (exact) return exact;
  const living = livingAgents(run);
  const ofRole = living.filter((agent) => agent.role === wanted);
  const [first, ...others] = ofRole.length > 0 ? ofRole : living.filter((agent) => agent.id.startsWith(wanted));
  const ids = (agents: Agent[]) =>
    listed(
      agents.map(({ id }) => id),
      30,
    );
  if (!first) refuse(`There is no agent "${oneLine(name, 100)}". The crew is: ${ids(living)}.`);
  if (others.length > 0) refuse(`"${name}" could be ${ids([first, ...others])}. Give the id.`);
  return first;
}

/** An agent that the caller may direct. */
export function findSubordinate({ run, agent: caller }: Call, name: string): Agent {
  const agent = findAgent(run, name);
  if (caller && !isBelow(run, agent, caller.id)) refuse(`${agent.id} is not below you. Ask the lead.`);
  return agent;
}

/** With no agent, the caller is the user. */
export function mayCall({ who }: Command, agent: Agent | undefined): boolean {
  if (!agent) return who !== 'agents';
  if (who === 'delegators') return mayDelegate(agent);
  return who === 'lead' ? agent.id === LEAD : who !== 'user';
}

export const WHO = {
  anyone: 'anyone',
  agents: 'agents',
  delegators: 'the lead, architects, holders of the delegation capability, and the user',
  lead: 'the lead and the user',
  user: 'the user',
};

export const commandNamed = (commands: readonly Command[], name: string): Command | undefined =>
  commands.find((entry) => entry.name === name.trim().toLowerCase());

export const findCommand = (run: Run, name: string): Command =>
  commandNamed(run.kind.commands, name) ?? refuse(`There is no command "${oneLine(name, 100)}". \`help\` lists them.`);
