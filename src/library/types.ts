import type { RunEvent } from '../views/run-log.ts';

type Awaitable<T> = T | Promise<T>;

export interface GenerateRequest {
  model: string;
  system: string;
  /** The complete prompt. Nothing needs to be remembered between calls. */
  prompt: string;
  maxOutputTokens: number;
  nodeId: string;
  role: 'writer' | 'judge' | 'checkpoint';
  attempt: number;
  /** The runner's name in the plan. */
  runner: string;
  /** Aborts when the reply is no longer wanted. */
  signal: AbortSignal;
}

export interface Generated {
  text: string;
  genId?: string;
  /** `length` means that the reply was cut off, which breaks the contract. */
  finishReason?: string;
}

export type Generate = (request: GenerateRequest) => Awaitable<Generated>;

/** Answers in place of `generate` for the nodes and judges of one runner. */
export interface Executor {
  kind?: string;
  run: Generate;
}

export interface CheckResult {
  ok: boolean;
  /** What the writer is told. */
  report?: string;
  /** False if there were no tests to run. */
  ran?: boolean;
  /** `gate-unavailable` fails the node with no repair. */
  reason?: string;
}

export interface NodeContext {
  runId: string;
  runDir: string;
  stageId: string;
  nodeId: string;
  outputPath: string;
  /** The output, which has already been written to its file. */
  text: string;
  attempt: number;
  signal: AbortSignal;
}

export type StageContext = Pick<NodeContext, 'runId' | 'runDir' | 'stageId' | 'signal'>;

/** A hook that returns undefined has passed. */
export type CheckHook<Context> = (context: Context) => Awaitable<CheckResult | undefined>;

export interface Question {
  /** A `review` is asked for when a judge keeps throwing. */
  kind: 'gate' | 'checkpoint' | 'review';
  stageId: string;
  nodeId?: string;
  summary: string;
}

/** Options of Flaight that are accepted and ignored. Each gives a warning. */
export type IdleOption =
  | 'now'
  | 'judgeSeam'
  | 'toolsFor'
  | 'writeIntent'
  | 'maxSteps'
  | 'outputTokensFor'
  | 'continueBudgetTokens'
  | 'medic'
  | 'testRunsFor';

export interface RunOptions extends Partial<Record<IdleOption, unknown>> {
  generate: Generate;
  /** For nodes that name no model. */
  defaultModel: string;
  /** Overrides every node's model. A judge that names its own keeps it. */
  forceModel?: string;
  /** For judges, in place of `generate`. */
  judgeGenerate?: Generate;
  /** By the runner's name, such as `cli-claude`. */
  executors?: Record<string, Executor>;
  /** How many nodes run at once: 1 to 200, by default 3. */
  concurrency?: number;
  /** How often a node may repair its output after a failed check or a judge's objection: 0 to 99, by default 6. */
  maxRepairs?: number;
  /** The run's folder is made in it. By default `./runs`. */
  runsRoot?: string;
  /** The folder of injected files. Without it, they are all missing. */
  sandboxRoot?: string;
  /** Continues the run of that id, if there is one. */
  resume?: boolean;
  /** With `resume`, failed nodes run again, and so do those that were skipped because they failed. A rejected gate is asked again. */
  rerunFailed?: boolean | { includeDisputed?: boolean };
  /**
   * Answers for a person. If it returns undefined, `runPlan` returns, and a resume asks again. At a gate, `{ redo }` has
   * the stage before it done again, with that text as the reason.
   */
  approve?(
    question: Question,
  ): Awaitable<boolean | { approved: boolean; reason?: string } | { redo: string } | undefined>;
  /** How long a gate waits for its file `GATE-<stage>.approved` (by default 0), and how often it looks (50). */
  humanGateWaitMs?: number;
  humanGatePollMs?: number;
  /** Called with each line of `run.jsonl`. Its errors are ignored. */
  onEvent?(event: RunEvent): unknown;
  /** More detail for `run_start`. */
  runMeta?: Record<string, unknown>;
  /** Awaited before each node. If it throws, the node fails. */
  admit?(node: Pick<NodeContext, 'stageId' | 'nodeId'>): Awaitable<unknown>;
  /** Stops the run, so that it can be resumed. */
  signal?: AbortSignal;
  /** Check each output of an agent node, in this order, before its judge. */
  verifyWrite?: CheckHook<NodeContext>;
  verifyTests?: CheckHook<NodeContext>;
  /** In a stage with `gateScope: "unit"`, in place of those two: one for each output, and one after the stage. */
  verifyUnitWrite?: CheckHook<NodeContext>;
  verifyStageBarrier?: CheckHook<StageContext>;
}

export interface NodeOutcome {
  nodeId: string;
  stageId: string;
  status: 'done' | 'failed' | 'skipped';
  outputPath: string;
  latencyMs: number;
  /** An input was cut or missing. */
  degradedPack: boolean;
  repairs: number;
  reason?: string;
  judge?: { pass: boolean; reason: string };
  /** It is done although its judge still objects. */
  judgeDisputed?: boolean;
  contractValid?: boolean;
  testsOk?: boolean;
}

export interface RunResult {
  runId: string;
  runDir: string;
  status: 'done' | 'failed' | 'waiting' | 'stopped';
  /** One for each node that has ended, in the plan's order. */
  outcomes: NodeOutcome[];
  done: number;
  failed: number;
  skipped: number;
  /** The fields of the plan and the options that were not acted on. */
  warnings: string[];
  stoppedAtGate?: string;
  stoppedBy?: 'checkpoint' | 'operator';
}
