import type { CandidateCheck, CheckResult } from '../base/check-results.ts';
import type { ModelRequest } from '../base/models.ts';
import type {
  Candidate,
  Checkpoint,
  Committed,
  Detected,
  Failure,
  MovedHead,
  Prepared,
  Reply,
  Session,
  TurnEnd,
} from '../base/outcomes.ts';
import type { TestEvidence } from '../base/test-evidence.ts';
import type { Event } from '../events/event.ts';
import type { ProviderRefusal } from '../rules/outages.ts';
import type { HandedOver } from '../rules/takeover.ts';
import type { TurnDetails } from '../rules/turn-end.ts';
import type { Comparison } from '../state/candidates.ts';
import type { Run } from '../state/run.ts';

export interface EffectDefinition<Target, Result> {
  /** The job, process, turn, batch or commit that the effect is for. Two effects with equal targets are the same one. */
  target: Target;
  result: Result;
}

type ForAgent<Target, Result> = EffectDefinition<{ agentId: string } & Target, Result>;

/** How a prompt came out. `reply` is set only for agents that use no commands. */
export type PromptResult = { end: TurnEnd; reply?: Reply } & TurnDetails;

/** The work in the outside world that any run can need, each with its own type of result. */
export interface KernelEffects {
  /** Makes the agent's worktree ready for its job. */
  prepare: ForAgent<{ jobId: number }, Prepared>;
  /** Starts the agent's process and session. */
  launch: ForAgent<{ generation: number }, { session: Session } | { refusal: ProviderRefusal }>;
  /** Changes the model of a live session. It gives no session if the provider can't do that. */
  choose: ForAgent<{ generation: number; wishes: ModelRequest[] }, Session | undefined>;
  /** Sends a prompt and waits for the end of its turn. */
  prompt: ForAgent<{ turn: number }, PromptResult>;
  /** Asks the agent to end its turn. The `prompt` effect reports that end. */
  cancel: ForAgent<{ turn: number }, undefined>;
  /** Ends the agent's process. */
  halt: ForAgent<{ generation: number }, undefined>;
  /** Commits the work that the agent has submitted. */
  commit: ForAgent<{ jobId: number }, Committed>;
  /** Makes a commit that the agent asked for during its turn. */
  checkpoint: ForAgent<{ id: number }, Checkpoint>;
  /** Saves what the agent may have changed while it answered messages, and gives the commit that holds its folder. */
  inspect: ForAgent<{ turn: number }, string | undefined>;
  /** Puts the agent's unfinished work on its task's branch. */
  save: ForAgent<{ taskId: string }, undefined>;
  /** Removes the agent's worktree. */
  remove: EffectDefinition<{ agentId: string }, undefined>;
  /** Prepares the user's folder for a task that they have taken over, or brings it up to date. */
  handOver: EffectDefinition<{ taskId: string; attempt: number }, HandedOver>;
  /** Commits the work that the user has submitted. */
  commitForUser: EffectDefinition<{ taskId: string; attempt: number; submission: number }, Committed>;
  /** Puts the user's unfinished work on the task's branch. */
  handBack: EffectDefinition<{ taskId: string }, undefined>;
  /** Takes the changes of a task that did not land out of the shared folder. */
  evict: EffectDefinition<{ taskId: string }, undefined>;
  /** Runs the user's hook that is next. */
  hook: EffectDefinition<{ id: number }, Failure | undefined>;
  /** Looks for checks and a set-up command in a commit. */
  detectChecks: EffectDefinition<{ commit: string }, Detected>;
  /** Runs the checks on the run's branch as it is. */
  checkHead: EffectDefinition<{ commit: string; commands: string[]; setup?: string }, CheckResult>;
  /** Runs them there once more, to learn whether the environment still works. */
  recheckHead: EffectDefinition<{ commit: string; tries: number }, CheckResult>;
  /** Runs the old tests on a task's code, and its new tests on the old code. */
  examineTests: EffectDefinition<{ taskId: string; commit: string }, { evidence: TestEvidence; flaky?: Failure }>;
  /** Runs the tests of each of a task's green candidates on the others. */
  compareCandidates: EffectDefinition<{ taskId: string; commits: string[] }, Comparison>;
  /** Merges the tasks of a batch into a candidate. */
  build: EffectDefinition<{ batchId: number }, Candidate>;
  /** Runs the checks on that candidate. */
  check: EffectDefinition<{ batchId: number }, CandidateCheck>;
  /** Moves the run's branch to that candidate. It gives a result only if somebody else has moved the branch. */
  land: EffectDefinition<{ batchId: number }, MovedHead | undefined>;
  /** Reads the run's branch before the run ends. It gives a result only if somebody else has moved the branch. */
  confirmHead: EffectDefinition<{ seq: number }, MovedHead | undefined>;
}

/** A kind of run adds its own effects here. */
export interface Effects extends KernelEffects {}

export type EffectKind = keyof Effects;

export type Effect<Name extends EffectKind = EffectKind> = {
  [Each in Name]: { kind: Each } & Effects[Each]['target'];
}[Name];

/** Only the engine makes results: no route or tool accepts one. */
export type ResultOf<Name extends EffectKind> = Effects[Name]['result'];

/** Turns the two ways in which an effect can end into events. */
export interface EffectHandler<Name extends EffectKind> {
  onResult(run: Run, effect: Effect<Name>, result: ResultOf<Name>, now: number): Event[];
  onError(run: Run, effect: Effect<Name>, message: string, now: number): Event[];
}

export type EffectHandlers<Names extends EffectKind = EffectKind> = { [Name in Names]: EffectHandler<Name> };

export const keyOf = (effect: object): string => JSON.stringify(effect);
