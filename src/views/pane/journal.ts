import { LEAD } from '../../core/base/roles.ts';
import { type Entry, evolve } from '../../core/events/event.ts';
import { agentOf, approvalsOf, type Run } from '../../core/state/run.ts';
import { roundedSpend } from '../../core/state/spend.ts';
import type { TranscriptPiece } from '../../protocol/transcript.ts';
import { narrate } from '../narration.ts';
import { observe } from './observe.ts';
import type { Signal } from './signal.ts';
import { blankPane, type Family, isRunning, type Pane, type Tone } from './state.ts';

export type Item = TranscriptPiece & { at: number };

/** A run, as the pane follows it. */
export interface Feed {
  run?: Run;
  pane: Pane;
  architectPattern: RegExp;
  /** The tool calls that have been counted. */
  seen: Set<string>;
}

export const blankFeed = (architectPattern: RegExp): Feed => ({ pane: blankPane(), architectPattern, seen: new Set() });

const TONES: Partial<Record<Entry['type'], Tone>> = {
  'task.landed': 'good',
  'task.returned': 'bad',
  'agent.setback': 'bad',
  'permission.judged': 'bad',
  'run.warned': 'warn',
  'budget.warned': 'warn',
  'provider.faltered': 'warn',
  'approval.opened': 'warn',
};

/** The lead is the pane's main agent. */
const below = (agentId: string) => (agentId === LEAD ? undefined : agentId);

/** `what` is as `describeRequest` words it. */
const asked = (agentId: string, what: string): { agentId?: string; what: string; family: Family } => ({
  agentId: below(agentId),
  what,
  family: what.startsWith('run ') ? 'shell' : /^(read|edit) /.test(what) ? 'file' : 'other',
});

function signalsOf(run: Run, event: Entry, architectPattern: RegExp): Signal[] {
  const mode: Signal = { is: 'gauges', mode: run.settings.permissions.mode };
  switch (event.type) {
    case 'run.created':
    case 'run.resumed':
      return [mode, { is: 'turn' }];
    case 'run.configured':
      return [mode];
    case 'turn.sent': {
      const { id, role, session, provider, job } = agentOf(run, event.agentId);
      const model = session?.model ?? provider;
      if (id === LEAD) return [{ is: 'request', model, effort: session?.effort }];
      const title = run.tasks.get(job?.taskId ?? '')?.title ?? 'Answering messages';
      const task = job?.kind === 'review' ? `Review: ${title}` : title;
      return [{ is: 'spawn', agentId: id, name: id, type: role, task, model, architect: architectPattern.test(role) }];
    }
    case 'turn.ended': {
      const { reason, words, maxTokens } = event.end;
      const agentId = below(event.agentId);
      const ending = reason === 'finished' ? 'done' : reason === 'cancelled' ? 'stopped' : 'failed';
      const usage: Signal = { is: 'usage', agentId, maxTokens };
      return agentId ? [usage, { is: 'end', agentId, ending, words }] : [usage];
    }
    case 'usage.recorded': {
      const { context, tokens, tokensEstimated: estimated, compacted } = event.usage;
      const agentId = below(event.agentId);
      const { costUsd, estimatedUsd } = roundedSpend(run.spend);
      const gauges: Signal = { is: 'gauges', cost: { costUsd, estimatedUsd }, context: agentId ? undefined : context };
      if (agentId) return [gauges, { is: 'usage', agentId, context: context?.used, output: tokens?.output, estimated }];
      return compacted ? [gauges, { is: 'compacted' }] : [gauges];
    }
    case 'approval.opened': {
      const { id, subject } = event;
      if (subject.kind !== 'permission') return [];
      return [{ is: 'check', id, verdict: 'pending', ...asked(subject.agentId, subject.what) }];
    }
    case 'approval.closed':
      return [{ is: 'answer', id: event.id, allowed: event.answer === 'approved' }];
    case 'permission.judged': {
      const { agentId, what, allowed, by, seq } = event;
      // A person's answer was counted when it was given. A rule can still settle a question that is open.
      if (by === 'user') return [];
      const open = approvalsOf(run).find(
        ({ subject }) => subject.kind === 'permission' && subject.agentId === agentId && subject.what === what,
      );
      return [{ is: 'check', id: open?.id ?? `${seq}`, verdict: allowed ? 'rule' : 'denied', ...asked(agentId, what) }];
    }
    default:
      return [];
  }
}

/** Nothing of the run goes on any more: it has ended, or no process drives it. */
export function halt({ run, pane }: Feed): void {
  if (!run) return;
  for (const { id } of pane.agents.filter(isRunning))
    observe(pane, { is: 'end', agentId: id, ending: 'stopped' }, run.updatedAt);
  observe(pane, { is: 'end', ending: run.mode === 'active' ? 'stopped' : run.mode }, run.updatedAt);
}

/** The journal has only the end of all that was said in a turn. The answer is the turn's last reply. */
function withAnswer(run: Run | undefined, event: Entry, transcripts: Map<string, Item[]>): Entry {
  if (event.type !== 'turn.ended') return event;
  const from = run?.agents.get(event.agentId)?.turn?.startedAt ?? event.at;
  const reply = transcripts
    .get(event.agentId)
    ?.findLast(({ kind, at }) => kind === 'reply' && from <= at && at <= event.at);
  return reply ? { ...event, end: { ...event.end, words: reply.text } } : event;
}

function takeEvent(feed: Feed, event: Entry): void {
  // Turns that a crash left open lasted until the event before this one, not until the run was taken up again.
  if (event.type === 'run.grounded' || event.type === 'run.resumed') halt(feed);
  const run = evolve(feed.run, event);
  feed.run = run;
  const signals = signalsOf(run, event, feed.architectPattern);
  // A run that had waited or crashed goes on with no event to say so.
  if (event.type === 'turn.started' || event.type === 'run.finished') signals.push({ is: 'turn', continues: true });
  const text = narrate(run, event);
  if (text) {
    const task = 'taskId' in event ? run.tasks.get(event.taskId ?? '') : undefined;
    const agentId = below('agentId' in event ? event.agentId : (task?.agentId ?? LEAD));
    const error =
      event.type === 'task.returned' ||
      event.type === 'agent.setback' ||
      (event.type === 'task.closed' && event.as === 'failed');
    signals.push({ is: 'note', agentId, text, about: true, error, tone: error ? 'bad' : TONES[event.type] });
  }
  for (const signal of signals) observe(feed.pane, signal, event.at);
  if (event.type === 'run.finished') halt(feed);
}

/** Takes in the run's next events and, from whole transcripts by agent, the tool calls that have ended since. */
export function advanceFeed(feed: Feed, events: Entry[], transcripts: Map<string, Item[]>): void {
  const calls = [...transcripts]
    .flatMap(([id, items]) =>
      items.flatMap((item) => {
        const key = `${id} ${item.item}`;
        if (item.kind !== 'tool' || feed.seen.has(key) || !['completed', 'failed'].includes(item.tool.status))
          return [];
        feed.seen.add(key);
        const [edit, failed] = [['edit', 'delete', 'move'].includes(item.tool.kind), item.tool.status === 'failed'];
        const signal: Signal = { is: 'tool', agentId: below(id), what: item.text, edit, failed, step: true };
        return { at: item.at, signal };
      }),
    )
    .sort((a, b) => b.at - a.at);
  const takeCalls = (before: number) => {
    for (let call = calls.at(-1); call && call.at < before; call = calls.at(-1)) {
      observe(feed.pane, call.signal, call.at);
      calls.pop();
    }
  };
  for (const event of events) {
    takeCalls(event.at);
    takeEvent(feed, withAnswer(feed.run, event, transcripts));
  }
  takeCalls(Number.POSITIVE_INFINITY);
}
