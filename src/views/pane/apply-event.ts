import { oneLine } from '../../core/base/text.ts';
import { mask } from '../../secrets/secrets.ts';
import type { PaneEvent, PaneEventOf } from './event.ts';
import {
  type Agent,
  type Cost,
  findAgent,
  isRunning,
  isWorking,
  type Pane,
  type PermissionCheck,
  type Receipt,
  type Verdict,
  type WorkPeriod,
} from './state.ts';

const MAX = {
  scannedChars: 8000,
  keptChars: 240,
  logLines: 400,
  checks: 200,
  agents: 500,
  workPeriods: 200,
  recentCalls: 5,
};
const NO_COST: Cost = { costUsd: 0, estimatedUsd: 0 };
/** These fields are matched against each other, so they must stay exactly as they came. */
const IDENTIFYING_FIELDS = ['is', 'id', 'agentId'];

/** Masks before it shortens, because a secret that has been cut off is no longer recognised. */
function sanitizeText(field: string, text: string): string {
  const masked = mask(text.slice(0, MAX.scannedChars).replace(/\p{Cf}/gu, '')).trim();
  // Of an agent's answer, only the first line is kept, without the marks of a Markdown heading.
  return oneLine(field === 'words' ? masked.replace(/^#+\s*|\n.*/gs, '') : masked, MAX.keptChars);
}

/** Returns a copy of the event with every text sanitized and every undefined field left out. */
const sanitize = (event: PaneEvent): PaneEvent =>
  JSON.parse(JSON.stringify(event), (field, value: unknown) =>
    typeof value === 'string' && !IDENTIFYING_FIELDS.includes(field) ? sanitizeText(field, value) : value,
  );

/** Appends the item and returns it. If the list is full, the oldest item that `canDrop` accepts is removed first. */
function pushBounded<T>(list: T[], item: T, limit: number, canDrop: (item: T) => boolean = () => true): T {
  const oldest = list.length < limit ? -1 : list.findIndex(canDrop);
  if (oldest >= 0) list.splice(oldest, 1);
  list.push(item);
  return item;
}

function momentOf(receipt: Receipt | undefined): WorkPeriod['moment'] {
  if (receipt?.troubled) return 'after errors';
  return receipt?.edits ? 'before done' : 'before a plan';
}

/** Returns the agent with this id, after adding it if it is new and starting a work period if it has none open. */
function ensureRunning(pane: Pane, id: string, at: number): Agent {
  const newAgent: Agent = {
    id,
    kind: 'loop',
    type: '',
    task: '',
    stretches: [],
    ending: 'done',
    output: 0,
    steps: 0,
    tools: [],
  };
  const agent = findAgent(pane, id) ?? pushBounded(pane.agents, newAgent, MAX.agents, (old) => !isRunning(old));
  if (!isRunning(agent)) {
    pushBounded(agent.stretches, { from: at, moment: momentOf(pane.receipt) }, MAX.workPeriods);
    agent.ending = undefined;
  }
  return agent;
}

const findCheck = ({ gate }: Pane, id: string | undefined): PermissionCheck | undefined =>
  gate.cells.findLast((check) => check.id === id);

function changeVerdict({ gate }: Pane, check: PermissionCheck, verdict: Verdict): void {
  gate.verdicts[check.verdict]--;
  gate.verdicts[verdict]++;
  check.verdict = verdict;
}

function onMetrics(pane: Pane, { is: _, ...metrics }: PaneEventOf<'metrics'>): void {
  const { receipt } = pane;
  const { cost } = metrics;
  Object.assign(pane.main, metrics);
  if (!receipt || !cost || !isWorking(pane)) return;
  const increase = (key: keyof Cost) => Math.max(0, (cost[key] ?? 0) - receipt.costBefore[key]);
  receipt.cost = { costUsd: increase('costUsd'), estimatedUsd: increase('estimatedUsd') };
}

function onCompacted(pane: Pane, at: number): void {
  pane.main.compactions++;
  onNote(pane, { is: 'note', text: 'The context was compacted', tone: 'warn' }, at);
}

function onTurn(pane: Pane, { continues }: PaneEventOf<'turn'>, at: number): void {
  if (pane.receipt && continues) {
    Object.assign(pane.receipt, { to: undefined, ending: undefined });
    return;
  }
  pane.receipt = { from: at, agents: [], edits: 0, errors: 0, troubled: false, costBefore: pane.main.cost ?? NO_COST };
}

function onSpawn(pane: Pane, event: PaneEventOf<'spawn'>, at: number): void {
  const { agentId, name, type, task, model, architect, inline } = event;
  const kind = architect ? 'architect' : 'card';
  Object.assign(ensureRunning(pane, agentId, at), { kind, name, type, task, model, inline });
  const { receipt } = pane;
  if (!receipt) return;
  if (!receipt.agents.includes(agentId)) receipt.agents.push(agentId);
  if (!architect) pane.wave = receipt.from;
}

function onRequest(pane: Pane, { agentId, model, effort }: PaneEventOf<'request'>, at: number): void {
  if (agentId === undefined) {
    Object.assign(pane.main, { model, effort, requests: pane.main.requests + 1 });
    return;
  }
  const agent = ensureRunning(pane, agentId, at);
  agent.model = model;
  agent.steps++;
}

function onUsage(pane: Pane, event: PaneEventOf<'usage'>, at: number): void {
  const { agentId, context, output = 0, estimated, maxTokens } = event;
  if (agentId === undefined) pane.main.maxTokens = maxTokens;
  const agent = findAgent(pane, agentId);
  if (!agent) return;
  agent.context = context ?? agent.context;
  agent.output += output;
  agent.outputEstimated ||= estimated;
  agent.maxTokens ||= maxTokens;
  // The end of a loop may never be reported, so it counts as ended after each response.
  if (agent.kind === 'loop') onEnd(pane, { is: 'end', agentId, ending: 'done' }, at);
}

function onEnd(pane: Pane, { agentId, ending, words }: PaneEventOf<'end'>, at: number): void {
  if (agentId === undefined) {
    if (pane.receipt && isRunning(pane.receipt)) Object.assign(pane.receipt, { to: at, ending });
    for (const { id, inline } of pane.agents) {
      if (inline) onEnd(pane, { is: 'end', agentId: id, ending: 'stopped' }, at);
    }
    return;
  }
  const agent = findAgent(pane, agentId);
  const period = agent?.stretches.at(-1);
  if (!agent || !period || !isRunning(agent)) return;
  agent.ending = ending;
  Object.assign(period, { to: at, words });
}

function onCheck(pane: Pane, { is: _, ...fields }: PaneEventOf<'check'>, at: number): void {
  const known = findCheck(pane, fields.id);
  if (known) {
    changeVerdict(pane, known, fields.verdict);
    return;
  }
  const { gate } = pane;
  const check = pushBounded(gate.cells, { ...fields, at }, MAX.checks, ({ verdict }) => verdict !== 'pending');
  pushBounded(gate.families[check.family].last, check, MAX.recentCalls);
  gate.families[check.family].count++;
  gate.verdicts[check.verdict]++;
}

function onAnswer(pane: Pane, { id, allowed }: PaneEventOf<'answer'>): void {
  const check = findCheck(pane, id);
  if (check?.verdict === 'pending') changeVerdict(pane, check, allowed ? 'asked' : 'denied');
}

function onTool(pane: Pane, { id, agentId, what, edit, failed, step }: PaneEventOf<'tool'>, at: number): void {
  const { receipt } = pane;
  const agent = findAgent(pane, agentId);
  const problem = findCheck(pane, id)?.verdict === 'denied' ? 'denied' : failed && 'failed';
  const text = problem ? `${problem}: ${what}` : what;
  if (agent) pushBounded(agent.tools, text, MAX.recentCalls);
  if (agent && step) agent.steps++;
  if (receipt && edit && !problem) Object.assign(receipt, { edits: receipt.edits + 1, troubled: false });
  onNote(pane, { is: 'note', agentId, text, tone: problem ? 'bad' : undefined, error: failed }, at);
}

function onNote({ log, receipt }: Pane, { is: _, error, ...note }: PaneEventOf<'note'>, at: number): void {
  pushBounded(log, { ...note, at }, MAX.logLines);
  if (receipt && error) Object.assign(receipt, { errors: receipt.errors + 1, troubled: true });
}

/** Changes the pane in place. Nothing else writes to a pane, so all text in it has been masked here. */
export function applyEvent(pane: Pane, rawEvent: PaneEvent, at: number): void {
  pane.startedAt ??= at;
  const event = sanitize(rawEvent);
  switch (event.is) {
    case 'metrics':
      onMetrics(pane, event);
      break;
    case 'compacted':
      onCompacted(pane, at);
      break;
    case 'turn':
      onTurn(pane, event, at);
      break;
    case 'spawn':
      onSpawn(pane, event, at);
      break;
    case 'request':
      onRequest(pane, event, at);
      break;
    case 'usage':
      onUsage(pane, event, at);
      break;
    case 'end':
      onEnd(pane, event, at);
      break;
    case 'check':
      onCheck(pane, event, at);
      break;
    case 'answer':
      onAnswer(pane, event);
      break;
    case 'tool':
      onTool(pane, event, at);
      break;
    case 'note':
      onNote(pane, event, at);
      break;
  }
}
