import { oneLine } from '../../core/base/text.ts';
import { mask } from '../../secrets/secrets.ts';
import type { Signal, SignalOf } from './signal.ts';
import { type Agent, agentIn, type Check, isRunning, isWorking, type Pane, type Verdict } from './state.ts';

const KEPT = { read: 8000, text: 240, log: 400, cells: 200, agents: 500, stretches: 200, last: 5 };
const FREE = { costUsd: 0, estimatedUsd: 0 };

/** Masks first, since a secret that has been cut short is no longer recognised. */
function tame(field: string, text: string): string {
  const masked = mask(text.slice(0, KEPT.read).replace(/\p{Cf}/gu, '')).trim();
  return oneLine(field === 'words' ? masked.replace(/^#+\s*|\n.*/gs, '') : masked, KEPT.text);
}

const tamed = (signal: Signal): Signal =>
  JSON.parse(JSON.stringify(signal), (field, value: unknown) =>
    typeof value === 'string' && !['is', 'id', 'agentId'].includes(field) ? tame(field, value) : value,
  );

/** Past `most`, the oldest item that may go does. */
function keep<T>(list: T[], item: T, most: number, mayGo: (item: T) => boolean = () => true): T {
  const oldest = list.length < most ? -1 : list.findIndex(mayGo);
  if (oldest >= 0) list.splice(oldest, 1);
  list.push(item);
  return item;
}

function atWork(pane: Pane, id: string, at: number): Agent {
  const { receipt, agents } = pane;
  const fresh: Agent = {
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
  const agent = agentIn(pane, id) ?? keep(agents, fresh, KEPT.agents, (old) => !isRunning(old));
  if (!isRunning(agent)) {
    const moment = receipt?.troubled ? 'after errors' : receipt?.edits ? 'before done' : 'before a plan';
    keep(agent.stretches, { from: at, moment }, KEPT.stretches);
    agent.ending = undefined;
  }
  return agent;
}

function end(pane: Pane, { agentId, ending, words }: Omit<SignalOf<'end'>, 'is'>, at: number): void {
  if (agentId === undefined) {
    if (pane.receipt && isRunning(pane.receipt)) Object.assign(pane.receipt, { to: at, ending });
    for (const { id, inline } of pane.agents) if (inline) end(pane, { agentId: id, ending: 'stopped' }, at);
    return;
  }
  const agent = agentIn(pane, agentId);
  const stretch = agent?.stretches.at(-1);
  if (!agent || !stretch || !isRunning(agent)) return;
  agent.ending = ending;
  Object.assign(stretch, { to: at, words });
}

function judge({ gate }: Pane, check: Check, verdict: Verdict): void {
  gate.verdicts[check.verdict]--;
  gate.verdicts[verdict]++;
  check.verdict = verdict;
}

function apply(pane: Pane, signal: Signal, at: number): void {
  const { main, gate, receipt } = pane;
  const checked = 'id' in signal ? gate.cells.findLast(({ id }) => id === signal.id) : undefined;
  switch (signal.is) {
    case 'gauges': {
      const { is: _, ...gauges } = signal;
      Object.assign(main, gauges);
      if (!receipt || !signal.cost || !isWorking(pane)) return;
      const grown = (key: keyof typeof FREE) => Math.max(0, (signal.cost?.[key] ?? 0) - receipt.costBefore[key]);
      receipt.cost = { costUsd: grown('costUsd'), estimatedUsd: grown('estimatedUsd') };
      return;
    }
    case 'compacted':
      main.compactions++;
      apply(pane, { is: 'note', text: 'The context was compacted', tone: 'warn' }, at);
      return;
    case 'turn':
      if (receipt && signal.continues) Object.assign(receipt, { to: undefined, ending: undefined });
      else pane.receipt = { from: at, agents: [], edits: 0, errors: 0, troubled: false, costBefore: main.cost ?? FREE };
      return;
    case 'spawn': {
      const { agentId, name, type, task, model, architect, inline } = signal;
      Object.assign(atWork(pane, agentId, at), {
        kind: architect ? 'architect' : 'card',
        name,
        type,
        task,
        model,
        inline,
      });
      if (receipt && !receipt.agents.includes(agentId)) receipt.agents.push(agentId);
      if (receipt && !architect) pane.wave = receipt.from;
      return;
    }
    case 'request': {
      const { agentId, model, effort } = signal;
      const agent = agentId === undefined ? undefined : atWork(pane, agentId, at);
      if (agent) Object.assign(agent, { model, steps: agent.steps + 1 });
      else Object.assign(main, { model, effort, requests: main.requests + 1 });
      return;
    }
    case 'usage': {
      const { agentId, context, output = 0, estimated, maxTokens } = signal;
      if (agentId === undefined) main.maxTokens = maxTokens;
      const agent = agentIn(pane, agentId);
      if (!agent) return;
      agent.context = context ?? agent.context;
      agent.output += output;
      agent.outputEstimated ||= estimated;
      agent.maxTokens ||= maxTokens;
      // Nothing promises that a loop's end is ever reported.
      if (agent.kind === 'loop') end(pane, { agentId, ending: 'done' }, at);
      return;
    }
    case 'end':
      end(pane, signal, at);
      return;
    case 'check': {
      if (checked) {
        judge(pane, checked, signal.verdict);
        return;
      }
      const { is: _, ...fields } = signal;
      const check = keep(gate.cells, { ...fields, at }, KEPT.cells, ({ verdict }) => verdict !== 'pending');
      keep(gate.families[check.family].last, check, KEPT.last);
      gate.families[check.family].count++;
      gate.verdicts[check.verdict]++;
      return;
    }
    case 'answer':
      if (checked?.verdict === 'pending') judge(pane, checked, signal.allowed ? 'asked' : 'denied');
      return;
    case 'tool': {
      const { agentId, what, edit, failed, step } = signal;
      const agent = agentIn(pane, agentId);
      const outcome = checked?.verdict === 'denied' ? 'denied' : failed && 'failed';
      const text = outcome ? `${outcome}: ${what}` : what;
      if (agent) keep(agent.tools, text, KEPT.last);
      if (agent && step) agent.steps++;
      if (receipt && edit && !outcome) Object.assign(receipt, { edits: receipt.edits + 1, troubled: false });
      apply(pane, { is: 'note', agentId, text, tone: outcome ? 'bad' : undefined, error: failed }, at);
      return;
    }
    case 'note': {
      const { is: _, error, ...note } = signal;
      keep(pane.log, { ...note, at }, KEPT.log);
      if (receipt && error) Object.assign(receipt, { errors: receipt.errors + 1, troubled: true });
    }
  }
}

/** Changes the pane in place. This is the only way in, and it keeps no text that it has not masked. */
export function observe(pane: Pane, signal: Signal, at: number): void {
  pane.startedAt ??= at;
  apply(pane, tamed(signal), at);
}
