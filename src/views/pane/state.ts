import type { Spend } from '../../core/state/spend.ts';

export const FAMILIES = ['file', 'shell', 'other'] as const;
export type Family = (typeof FAMILIES)[number];

/** `rule` is allowed by a rule or mode; `asked` by a person or a classifier. */
export const VERDICTS = ['rule', 'asked', 'pending', 'denied'] as const;
export type Verdict = (typeof VERDICTS)[number];

export type Tone = 'accent' | 'good' | 'bad' | 'warn' | 'info' | 'advice' | 'muted';
export type Cost = Pick<Spend, 'costUsd' | 'estimatedUsd'>;
export type Ending = 'done' | 'failed' | 'stopped';

export interface Check {
  id: string;
  at: number;
  agentId?: string;
  family: Family;
  what: string;
  verdict: Verdict;
}

/** A time in which an agent worked. An architect's stretch is one consult. */
export interface Stretch {
  from: number;
  to?: number;
  moment: 'before a plan' | 'after errors' | 'before done';
  /** The first line of its answer. */
  words?: string;
}

export interface Agent {
  id: string;
  /** A `loop` calls a model, but was never announced. */
  kind: 'card' | 'architect' | 'loop';
  /** What the log calls it. */
  name?: string;
  type: string;
  task: string;
  model?: string;
  /** It runs inside a request of the main agent, and so ends with that turn at the latest. */
  inline?: boolean;
  stretches: Stretch[];
  ending?: Ending;
  context?: number;
  output: number;
  outputEstimated?: boolean;
  steps: number;
  maxTokens?: boolean;
  /** Its last few tool calls. */
  tools: string[];
}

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

export interface Note {
  agentId?: string;
  text: string;
  tone?: Tone;
  /** It is about its agent and not by it, so the log puts no name before it. */
  about?: boolean;
}

export interface Gauges {
  model?: string;
  effort?: string;
  mode?: string;
  context?: { used: number; size: number };
  cost?: Cost;
  limits?: { kind: string; percentUsed: number; resetsAt?: string }[];
}

/** All that the pane knows. Its text is masked and holds no control characters, and every list is bounded. */
export interface Pane {
  main: Gauges & { requests: number; compactions: number; maxTokens?: boolean };
  agents: Agent[];
  /** The start of the latest turn that used a card. Cards that ended before it are only counted. */
  wave: number;
  gate: {
    cells: Check[];
    verdicts: Record<Verdict, number>;
    families: Record<Family, { count: number; last: Check[] }>;
  };
  receipt?: Receipt;
  log: (Note & { at: number })[];
  startedAt?: number;
}

export const blankPane = (): Pane => ({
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

export const agentIn = (pane: Pane, id?: string): Agent | undefined => pane.agents.find((agent) => agent.id === id);
export const ofKind = (pane: Pane, kind: Agent['kind']): Agent[] => pane.agents.filter((agent) => agent.kind === kind);
export const isRunning = ({ ending }: { ending?: Ending }): boolean => ending === undefined;
export const isWorking = ({ receipt, agents }: Pane): boolean =>
  (receipt !== undefined && isRunning(receipt)) || agents.some(isRunning);
export const lengthOf = ({ from, to }: { from: number; to?: number }, now: number): number => (to ?? now) - from;
export const timeWorked = ({ stretches }: Agent, now: number): number =>
  stretches.reduce((sum, stretch) => sum + lengthOf(stretch, now), 0);

/** The cards of the latest wave. If there are more than `most`: those at work, then the last to have been. */
export function cardsInView(pane: Pane, most: number, opened?: string): Agent[] {
  const lastSeen = ({ id, stretches }: Agent) =>
    id === opened ? Number.MAX_VALUE : (stretches.at(-1)?.to ?? Number.MAX_SAFE_INTEGER);
  const cards = ofKind(pane, 'card').filter((card) => lastSeen(card) >= pane.wave);
  const chosen = cards.toSorted((a, b) => lastSeen(b) - lastSeen(a)).slice(0, most);
  return cards.filter((card) => chosen.includes(card));
}
