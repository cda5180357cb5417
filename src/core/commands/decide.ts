import { z } from 'zod';
import { describeProblems, inPlainWords, type Problem, problemsIn } from '../base/problems.ts';
import { LEAD, USER } from '../base/roles.ts';
import { clip, oneLine, plural } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { ask } from '../rules/question.ts';
import type { Agent } from '../state/agent.ts';
import { approvalsOf, isFinished, NEW_WORK, type Run } from '../state/run.ts';
import {
  CALLER_WORDS,
  type Call,
  type Command,
  commandNamed,
  type Done,
  mayCall,
  type ProjectKnowledge,
  Refusal,
} from './command.ts';
import { protectTakenTasks } from './takeover.ts';

export type RefusalCode = 'unknown' | 'forbidden' | 'invalid' | 'rate_limited' | 'refused';

/**
 * The result of a command. A refusal has no events, except those that record a refused plan or lock. `reopened` is true
 * if the command gave a finished run new work.
 */
export type Outcome = Done & { reopened?: boolean } & (
    | { ok: true }
    | { ok: false; code: RefusalCode; problems?: Problem[] }
  );

export interface Request {
  by: string;
  name: string;
  args: unknown;
  now: number;
  library: ProjectKnowledge;
  /** The commands of all kinds of run, to tell a command that this run does not take from one that does not exist. */
  allCommands: readonly Command[];
  /** Counts one call of that command against the caller's rate limit. False when the limit is reached. */
  admit(name: string): boolean;
}

const MAX_OPEN_QUESTIONS = 20;
/** For each caller and command. */
export const MAX_CALLS_PER_MINUTE = 600;

/** These events can be added to a finished run without reopening it. */
const ALLOWED_AFTER_FINISH: Event['type'][] = [
  'knowledge.noted',
  'message.reacted',
  'decision.settled',
  'task.archived',
];

const refused = (code: RefusalCode, text: string, problems?: Problem[]): Outcome => ({
  ok: false,
  code,
  text,
  events: [],
  ...(problems && { problems }),
});

/** The arguments of the tool `command`, through which an agent calls any other command. */
const commandToolSchema = z.object({ name: z.string(), args: z.unknown().optional() });

/** The command that a call means. Returns undefined for a call of the tool `command` with malformed arguments. */
export const unwrapCall = (call: { name: string; args: unknown }) =>
  call.name.toLowerCase() === 'command' ? commandToolSchema.safeParse(call.args).data : call;

/** Some models write null for each field that they mean to leave out. No command nests deeper than a list of objects. */
function withoutNulls(value: unknown, depth = 3): unknown {
  if (depth === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([key, field]) => [key, withoutNulls(field, depth - 1)]));
}

/**
 * The number of the lead's turn, if this call makes it a turn that counts towards `limits.replans`. Neither the first
 * plan nor a second addition in the same turn counts.
 */
function replanTurn(command: Command, { run, agent }: Call): number | undefined {
  const turn = agent?.turn?.number ?? agent?.turns;
  if (!command.addsWork || agent?.id !== LEAD || turn === undefined || run.tasks.size === 0) return undefined;
  return turn === 1 || run.lead.replans.includes(turn) ? undefined : turn;
}

/** The question that a person must approve before this call is carried out, if there is one. */
function approvalQuestion(command: Command, args: unknown, call: Call): string | undefined {
  const { run } = call;
  if (call.by === USER) return undefined;
  if (command.asks) return command.asks(args, call);
  if (replanTurn(command, call) === undefined || run.lead.replans.length < run.settings.limits.replans) {
    return undefined;
  }
  const rounds = plural(run.lead.replans.length, 'time');
  return `The lead has added or retried work ${rounds}, and asks to go on with ${command.name} ${JSON.stringify(args)}`;
}

function hasTooManyQuestions({ run, by }: Call): boolean {
  const own = approvalsOf(run).filter(({ subject }) => 'agentId' in subject && subject.agentId === by);
  return own.length >= MAX_OPEN_QUESTIONS;
}

/** A finished run takes only a few events. A command that gives it new work makes it a stopped run, which can be resumed. */
function onFinishedRun(command: Command, run: Run, { text, events }: Done): Outcome {
  if (events.every(({ type }) => ALLOWED_AFTER_FINISH.includes(type))) return { ok: true, text, events };
  if (!command.addsWork && !command.reopens) return refused('refused', `Run ${run.id} has finished.`);
  return { ok: true, text, reopened: true, events: [{ type: 'run.stopped', reason: NEW_WORK }, ...events] };
}

/** Decides a valid command, and holds it for a person if it needs their approval. */
function carryOut(command: Command, args: unknown, call: Call): Outcome {
  const { run, by } = call;
  const { text, events } = command.decide(args, call);
  protectTakenTasks(call, events);
  const summary = approvalQuestion(command, args, call);
  const asksPerson = summary !== undefined || events.some((event) => event.type === 'approval.opened');
  if (asksPerson && hasTooManyQuestions(call)) {
    return refused('refused', `${MAX_OPEN_QUESTIONS} of your questions wait for the user already. End your turn.`);
  }
  if (summary !== undefined) {
    const held = ask(run, { kind: 'command', agentId: by, name: command.name, args }, summary);
    return {
      ok: true,
      text: 'This waits for the user. End your turn; their answer comes as a message.',
      events: [held],
    };
  }
  if (run.closing && events.length > 0 && command.name !== 'stop_run') {
    return refused('refused', `Run ${run.id} is running its last hooks. Try again when it has finished.`);
  }
  if (isFinished(run)) return onFinishedRun(command, run, { text, events });
  const turn = replanTurn(command, call);
  const counted: Event[] = turn === undefined ? [] : [{ type: 'lead.replanned', turn }];
  return { ok: true, text, events: [...counted, ...events] };
}

/** Refuses an agent that may call no command at all. */
function refuseAgent(run: Run, agent: Agent | undefined): Outcome | undefined {
  if (!agent || agent.ended || run.mode !== 'active') {
    return refused('forbidden', 'You are no longer part of a running crew. End your turn.');
  }
  if (run.kind.agentsUseCommands) return undefined;
  return refused('forbidden', `${run.kind.title} has no commands. Your reply is your result.`);
}

/** An agent is told what the schema expects. A person, who may be filling in a form, is told in plain words. */
function describeInvalid(name: string, error: z.ZodError, isForAgent: boolean): string {
  const problems = clip(isForAgent ? z.prettifyError(error) : describeProblems(problemsIn(error)), 3000);
  return isForAgent ? `${name} was not carried out.\n${problems}\n\`help\` with its name gives the fields.` : problems;
}

function checkAndCarryOut(run: Run, name: string, { by, args, now, admit, library }: Request): Outcome {
  const agent = by === USER ? undefined : run.agents.get(by);
  const refusal = by === USER ? undefined : refuseAgent(run, agent);
  if (refusal) return refusal;
  const command = commandNamed(run.kind.commands, name);
  if (!command) {
    return refused('refused', `${run.kind.title} does not take ${name}. \`help\` lists the commands that it does.`);
  }
  if (!mayCall(command, agent)) {
    return refused('forbidden', `${command.name} is only for ${CALLER_WORDS[command.who]}.`);
  }
  const parsed = command.schema.safeParse(withoutNulls(args ?? {}), agent ? {} : { error: inPlainWords });
  if (!parsed.success)
    return refused(
      'invalid',
      describeInvalid(command.name, parsed.error, agent !== undefined),
      problemsIn(parsed.error),
    );
  if (!admit(command.name)) {
    return refused(
      'rate_limited',
      `Too many calls of ${command.name}: the rate limit is ${MAX_CALLS_PER_MINUTE} a minute. Wait a minute.`,
    );
  }

  try {
    return carryOut(command, parsed.data, { run, by, agent, now, library });
  } catch (error) {
    if (error instanceof Refusal) return { ...refused('refused', error.message), events: error.events };
    throw error;
  }
}

/**
 * Every command goes through here. It checks the caller, their rights, the arguments and the rate limit, then runs the
 * command or holds it for approval. The engine records the events that it returns.
 */
export function decide(run: Run, request: Request): Outcome {
  const inner = unwrapCall(request);
  if (!inner) return refused('invalid', '`command` takes { name, args }.');
  const command = commandNamed(request.allCommands, inner.name);
  if (!command) return refused('unknown', `There is no command "${oneLine(inner.name, 100)}". \`help\` lists them.`);

  const outcome = checkAndCarryOut(run, command.name, { ...request, args: inner.args });
  const isFirstPlan = request.by === LEAD && command.addsWork && run.tasks.size === 0;
  if (outcome.ok || !isFirstPlan || outcome.text === run.lead.refusal) return outcome;
  return { ...outcome, events: [{ type: 'plan.refused', why: outcome.text }] };
}
