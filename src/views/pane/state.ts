import type { Break } from '../../core/state/breaks.ts';
import type { Spend } from '../../core/state/spend.ts';

export const TOOL_FAMILIES = ['file', 'shell', 'other'] as const;
export type ToolFamily = (typeof TOOL_FAMILIES)[number];

/** `rule` means that a rule or the permission mode allowed the call, and `asked` that a person or a classifier did. */
export const VERDICTS = ['rule', 'asked', 'pending', 'denied'] as const;
export type Verdict = (typeof VERDICTS)[number];

export type Tone = 'accent' | 'good' | 'bad' | 'warn' | 'info' | 'advice' | 'muted';
export type Cost = Pick<Spend, 'costUsd' | 'estimatedUsd'>;
export type Ending = 'done' | 'failed' | 'stopped';

export interface PermissionCheck {
  id: string;
  at: number;
  agentId?: string;
  family: ToolFamily;
  what: string;
  verdict: Verdict;
}

/** A period in which an agent worked without a break. For an architect, each period is one consultation. */
export interface WorkPeriod {
  from: number;
  to?: number;
  /** Where the main agent's turn stood when the period began, as inferred from its edits and errors. */
  moment: 'before a plan' | 'after errors' | 'before done';
  /** The first line of the agent's answer. */
  words?: string;
}

export interface Agent {
  id: string;
  /** A `card` is an ordinary subagent. A `loop` is one that sends model requests but had no `spawn` event. */
  kind: 'card' | 'architect' | 'loop';
  /** The name that the log shows for it. */
  name?: string;
  type: string;
  task: string;
  model?: string;
  /** It runs inside a request of the main agent, and so ends with that turn at the latest. */
  inline?: boolean;
  stretches: WorkPeriod[];
  ending?: Ending;
  context?: number;
  output: number;
  outputEstimated?: boolean;
  steps: number;
  maxTokens?: boolean;
  /** Its last few tool calls. */
  tools: string[];
}

/** The totals of one turn of the main agent. */
export interface Receipt {
  from: number;
  to?: number;
  ending?: Ending;
  agents: string[];
  edits: number;
  errors: number;
  /** Something has failed, and no edit has succeeded since. */
  troubled: boolean;
  costBefore: Cost;
  cost?: Cost;
}

export interface LogLine {
  agentId?: string;
  text: string;
  tone?: Tone;
  /** The line describes the agent rather than quoting it, so the log does not put the agent's name in front. */
  about?: boolean;
}

export interface Metrics {
  model?: string;
  effort?: string;
  mode?: string;
  context?: { used: number; size: number };
  cost?: Cost;
  limits?: { kind: string; percentUsed: number; resetsAt?: string }[];
}

/**
 * The pane's whole state. Its text is masked and holds no control characters, and every list has a maximum length.
 * `flightdeck watch --json` prints it, so the names of its fields are public.
 */
export interface Pane {
  main: Metrics & { requests: number; compactions: number; maxTokens?: boolean };
  agents: Agent[];
  /** When the latest turn that started a subagent began. Subagents that ended before then are counted but not shown. */
  wave: number;
  /** The permission checks: the latest of them in `cells`, and totals by verdict and by family of tool. */
  gate: {
    cells: PermissionCheck[];
    verdicts: Record<Verdict, number>;
    families: Record<ToolFamily, { count: number; last: PermissionCheck[] }>;
  };
  receipt?: Receipt;
  log: (LogLine & { at: number })[];
  startedAt?: number;
  /** The breaks of the run that the pane shows. Its clocks stand still in them. */
  breaks?: readonly Break[];
}

export const emptyPane = (): Pane => ({
  main: { requests: 0, compactions: 0 },
  agents: [],
  wave: 0,
  gate: {
    cells: [],
    verdicts: { rule: 0, asked: 0, pending: 0, denied: 0 },
    families: { file: { count: 0, last: [] }, shell: { count: 0, last: [] }, other: { count: 0, last: [] } },
  },
  log: [],
});

export const findAgent = (pane: Pane, id?: string): Agent | undefined => pane.agents.find((agent) => agent.id === id);
export const agentsOfKind = (pane: Pane, kind: Agent['kind']): Agent[] =>
  pane.agents.filter((agent) => agent.kind === kind);
export const isRunning = ({ ending }: { ending?: Ending }): boolean => ending === undefined;
export const isWorking = ({ receipt, agents }: Pane): boolean =>
  (receipt !== undefined && isRunning(receipt)) || agents.some(isRunning);
export const durationOf = ({ from, to }: { from: number; to?: number }, now: number): number => (to ?? now) - from;
export const timeWorked = ({ stretches }: Agent, now: number): number =>
  stretches.reduce((sum, stretch) => sum + durationOf(stretch, now), 0);

/**
 * The subagents to show, in the order in which they first started. If there are more than `limit`, the one that the
 * user has opened is kept first, then those that are running, then those that ended last.
 */
export function cardsInView(pane: Pane, limit: number, openedId?: string): Agent[] {
  const priority = ({ id, stretches }: Agent) =>
    id === openedId ? Number.MAX_VALUE : (stretches.at(-1)?.to ?? Number.MAX_SAFE_INTEGER);
  const cards = agentsOfKind(pane, 'card').filter((card) => priority(card) >= pane.wave);
  const chosen = cards.toSorted((a, b) => priority(b) - priority(a)).slice(0, limit);
  return cards.filter((card) => chosen.includes(card));
}
