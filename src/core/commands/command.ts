import { z } from 'zod';
import type { Attachment } from '../base/attachments.ts';
import { LEAD } from '../base/roles.ts';
import { isBlank, listed, oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import type { Agent } from '../state/agent.ts';
import { isBelow, mayDelegate } from '../state/hierarchy.ts';
import type { Knowledge } from '../state/knowledge.ts';
import { livingAgents, type Run } from '../state/run.ts';
import type { Task } from '../state/task.ts';

/** What a project knows beyond this run. */
export interface ProjectKnowledge {
  recall(query: string): Knowledge[];
  isPinned(key: string): boolean;
  isByUser(key: string): boolean;
  /** The text of a skill. */
  skill(name: string): string | undefined;
  /** A file that the user has uploaded, or one that the run has already. */
  attachment(id: string): Attachment | undefined;
}

/** Who calls a command, on which run, and when. */
export interface Call {
  run: Run;
  /** An agent's id, or `user`. It comes from the caller's token, never from an argument. */
  by: string;
  /** The calling agent; absent for the user. */
  agent?: Agent;
  now: number;
  library: ProjectKnowledge;
}

/** What a command that succeeds returns: its reply to the caller, and the events to record. */
export interface Done {
  text: string;
  events: Event[];
}

/**
 * Thrown by a command to say what was wrong and what to do next. `decide` catches it and returns it as an `Outcome`.
 */
export class Refusal extends Error {
  /** Events that are recorded although the command was refused. */
  events: Event[] = [];
}

export function refuse(text: string, ...events: Event[]): never {
  throw Object.assign(new Refusal(text), { events });
}

export interface Command<Args = unknown> {
  name: string;
  description: string;
  /** Who may call the command. `lead` and `delegators` include the user. */
  who: 'anyone' | 'agents' | 'delegators' | 'lead' | 'user';
  schema: z.ZodType<Args>;
  /** True if the command adds or restarts work. It then counts towards `limits.replans`, and reopens a finished run. */
  addsWork?: boolean;
  /** True if the command reopens a finished run although it adds no work by itself. */
  reopens?: boolean;
  /** If present, a person must agree before an agent's call is carried out. It returns the question. */
  asks?(args: Args, call: Call): string;
  /** Returns the reply and the events, or throws a `Refusal`. It does not change the run. */
  decide(args: Args, call: Call): Done;
}

/** Defines a command whose arguments are exactly `fields`. */
export function command<Shape extends z.ZodRawShape>(
  spec: Omit<Command<z.infer<z.ZodObject<Shape>>>, 'schema'> & { fields: Shape },
): Command<z.infer<z.ZodObject<Shape>>> {
  const { fields, ...rest } = spec;
  return { ...rest, schema: z.strictObject(fields) };
}

export const done = (text: string, ...events: Event[]): Done => ({ text, events });

/** The schema of a short argument, such as a name or a path. */
export const line = z.string().trim().min(1).max(1000);
export const MAX_PROSE_CHARS = 65_536;
/** The schema of a long argument, such as a description. */
export const prose = z.string().max(MAX_PROSE_CHARS);

/** The schema of a task's title, where one is given. */
export const taskTitle = z
  .string()
  .max(1000)
  .refine((text) => !isBlank(text), 'A title may not be blank');

const MAX_MESSAGE_BYTES = 256 * 1024;

/** The schema of the text of a message. */
export const content = z
  .string()
  .min(1)
  .refine((text) => new TextEncoder().encode(text).length <= MAX_MESSAGE_BYTES, 'The text holds 256 KB at most');

/** The schema of a task's id. It also accepts numbers, because models write 1 for the id "1". */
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

/**
 * Finds a living agent by its id, by a role that only it has, or by a prefix that only its id has. Otherwise it
 * refuses.
 */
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

/** Finds an agent, and refuses unless it is below the caller. The user may direct any agent. */
export function findSubordinate({ run, agent: caller }: Call, name: string): Agent {
  const agent = findAgent(run, name);
  if (caller && !isBelow(run, agent, caller.id)) refuse(`${agent.id} is not below you. Ask the lead.`);
  return agent;
}

/** True if this agent, or with no agent the user, may call the command. */
export function mayCall({ who }: Command, agent: Agent | undefined): boolean {
  if (!agent) return who !== 'agents';
  if (who === 'delegators') return mayDelegate(agent);
  return who === 'lead' ? agent.id === LEAD : who !== 'user';
}

/** Each value of `Command.who` in words. */
export const CALLER_WORDS = {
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
