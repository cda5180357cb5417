import type { Reply, TurnEnd } from '../core/base/outcomes.ts';
import type { Effect, EffectKind, ResultOf } from '../core/effects/effect.ts';
import type { Entry } from '../core/events/event.ts';
import type { Agent } from '../core/state/agent.ts';
import type { Run } from '../core/state/run.ts';
import type { Task } from '../core/state/task.ts';
import type { WorkflowHooks } from './workflow/runtime/hooks.ts';

/** What a kind's effects may use besides the run. */
export interface RuntimeContext {
  run: Run;
  /** Aborts when the effect is no longer wanted. */
  signal: AbortSignal;
  /** The callbacks of a program that runs a workflow through the library. */
  workflowHooks?: WorkflowHooks;
}

/** For each of these effects, the function that carries it out. One that throws has failed. */
export type Performers<Context, Names extends EffectKind = EffectKind> = {
  [Name in Names]: (context: Context, effect: Effect<Name>) => Promise<ResultOf<Name>>;
};

/** A file in the run's folder that holds what an agent produced. */
export interface OutputFile {
  path: string;
  text: string;
}

/** The accepted result of a task, if it has one, and its other drafts. */
export interface TaskOutput {
  result?: OutputFile;
  drafts: OutputFile[];
}

/** A change to one file that is made in the very commit that lands a task. */
export interface LandingEdit {
  /** From the top of the repository. */
  path: string;
  /** Gives nothing if the change can no longer be made. */
  edit(text: string): string | undefined;
}

/** Calls a command as the simulated agent. */
export type SimulatedCall = (name: string, args: unknown) => unknown;

/** The part of a kind of run that reads files or loads heavy modules. Only the engine uses it, and a kind may have none. */
export interface KindRuntime {
  performers?: Partial<Performers<RuntimeContext>>;
  /** Throws an `InputError` if the run must not go on. */
  assertResumable?(run: Run): Promise<void>;
  /** In a run without a repository, the folder that an agent works in, relative to the project. */
  agentFolder?(run: Run, agentId: string): string | undefined;
  /** For an agent that uses no commands, checks what it said in its turn. */
  readReply?(run: Run, agent: Agent, said: string, end: TurnEnd): Promise<Reply>;
  landingEdit?(run: Run, task: Task): Promise<LandingEdit | undefined>;
  /** The outputs that this event has changed. Without an event, all of them. */
  outputs?(run: Run, entry?: Entry): TaskOutput[];
  /** The canned reply of an agent in a simulation. Undefined leaves it to the usual one. */
  simulateTurn?(run: Run, agent: Agent, call: SimulatedCall, text: string): Promise<string | undefined>;
}
