import { LEAD } from '../../core/base/roles.ts';
import type { Entry } from '../../core/events/event.ts';
import { agentOf, approvalsOf, type Run } from '../../core/state/run.ts';
import { roundedSpend } from '../../core/state/spend.ts';
import { evolve } from '../../kinds/kinds.ts';
import type { TranscriptPiece } from '../../protocol/transcript.ts';
import { narrate } from '../narration.ts';
import { applyEvent } from './apply-event.ts';
import type { PaneEvent, PaneEventOf } from './event.ts';
import { type Ending, emptyPane, isRunning, type Pane, type Tone, type ToolFamily } from './state.ts';

export type TranscriptItem = TranscriptPiece & { at: number };

/** A pane that is filled from a run's journal, together with the state of that run. */
export interface RunPane {
  run?: Run;
  pane: Pane;
  architectPattern: RegExp;
  /** The tool calls that are in the pane already, since transcripts are read whole each time. */
  countedCalls: Set<string>;
}

export const emptyRunPane = (architectPattern: RegExp): RunPane => ({
  pane: emptyPane(),
  architectPattern,
  countedCalls: new Set(),
});

const LOG_TONES: Partial<Record<Entry['type'], Tone>> = {
  'task.landed': 'good',
  'task.returned': 'bad',
  'agent.setback': 'bad',
  'permission.judged': 'bad',
  'run.warned': 'warn',
  'budget.warned': 'warn',
  'provider.faltered': 'warn',
  'approval.opened': 'warn',
};

/** The lead is the pane's main agent, which has no id there. */
const paneAgentId = (agentId: string) => (agentId === LEAD ? undefined : agentId);

/** Tells the family from the first word of a request, as `describeRequest` writes it. */
function familyOf(what: string): ToolFamily {
  if (what.startsWith('run ')) return 'shell';
  return /^(read|edit) /.test(what) ? 'file' : 'other';
}

const checkFields = (agentId: string, what: string) => ({
  agentId: paneAgentId(agentId),
  what,
  family: familyOf(what),
});

type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;

function fromTurnSent(run: Run, { agentId }: EntryOf<'turn.sent'>, architectPattern: RegExp): PaneEvent {
  const { id, role, session, provider, job } = agentOf(run, agentId);
  const model = session?.model ?? provider;
  if (id === LEAD) return { is: 'request', model, effort: session?.effort };
  const title = run.tasks.get(job?.taskId ?? '')?.title ?? 'Answering messages';
  const task = job?.kind === 'review' ? `Review: ${title}` : title;
  return { is: 'spawn', agentId: id, name: id, type: role, task, model, architect: architectPattern.test(role) };
}

function endingOf({ reason }: EntryOf<'turn.ended'>['end']): Ending {
  if (reason === 'finished') return 'done';
  return reason === 'cancelled' ? 'stopped' : 'failed';
}

function fromTurnEnded(event: EntryOf<'turn.ended'>): PaneEvent[] {
  const { words, maxTokens } = event.end;
  const agentId = paneAgentId(event.agentId);
  const usage: PaneEvent = { is: 'usage', agentId, maxTokens };
  return agentId ? [usage, { is: 'end', agentId, ending: endingOf(event.end), words }] : [usage];
}

function fromUsage(run: Run, event: EntryOf<'usage.recorded'>): PaneEvent[] {
  const { context, tokens, tokensEstimated: estimated, compacted } = event.usage;
  const agentId = paneAgentId(event.agentId);
  const { costUsd, estimatedUsd } = roundedSpend(run.spend);
  const metrics: PaneEvent = { is: 'metrics', cost: { costUsd, estimatedUsd }, context: agentId ? undefined : context };
  if (agentId) return [metrics, { is: 'usage', agentId, context: context?.used, output: tokens?.output, estimated }];
  return compacted ? [metrics, { is: 'compacted' }] : [metrics];
}

function fromPermission(run: Run, { agentId, what, allowed, by, seq }: EntryOf<'permission.judged'>): PaneEvent[] {
  // A person's answer was counted when its approval closed.
  if (by === 'user') return [];
  // A rule may settle a question that is still open. That question's check is then updated, and no second one added.
  const open = approvalsOf(run).find(
    ({ subject }) => subject.kind === 'permission' && subject.agentId === agentId && subject.what === what,
  );
  return [
    { is: 'check', id: open?.id ?? `${seq}`, verdict: allowed ? 'rule' : 'denied', ...checkFields(agentId, what) },
  ];
}

function toPaneEvents(run: Run, event: Entry, architectPattern: RegExp): PaneEvent[] {
  const mode: PaneEvent = { is: 'metrics', mode: run.settings.permissions.mode };
  switch (event.type) {
    case 'run.created':
    case 'run.resumed':
      return [mode, { is: 'turn' }];
    case 'run.configured':
      return [mode];
    case 'turn.sent':
      return [fromTurnSent(run, event, architectPattern)];
    case 'turn.ended':
      return fromTurnEnded(event);
    case 'usage.recorded':
      return fromUsage(run, event);
    case 'approval.opened': {
      const { id, subject } = event;
      if (subject.kind !== 'permission') return [];
      return [{ is: 'check', id, verdict: 'pending', ...checkFields(subject.agentId, subject.what) }];
    }
    case 'approval.closed':
      return [{ is: 'answer', id: event.id, allowed: event.answer === 'approved' }];
    case 'permission.judged':
      return fromPermission(run, event);
    // A run that had waited or crashed goes on without an event that says so, and these are the first signs of it.
    case 'turn.started':
    case 'run.finished':
      return [{ is: 'turn', continues: true }];
    default:
      return [];
  }
}

/** Ends everything that the pane shows as running. Call it when the run has ended or no process drives it. */
export function markStopped({ run, pane }: RunPane): void {
  if (!run) return;
  for (const { id } of pane.agents.filter(isRunning))
    applyEvent(pane, { is: 'end', agentId: id, ending: 'stopped' }, run.updatedAt);
  applyEvent(pane, { is: 'end', ending: run.mode === 'active' ? 'stopped' : run.mode }, run.updatedAt);
}

/**
 * Replaces the words of a `turn.ended` event by the turn's last reply, which is its answer. The journal's own words are
 * the tail of all the turn's replies run together.
 */
function withAnswer(run: Run | undefined, event: Entry, transcripts: Map<string, TranscriptItem[]>): Entry {
  if (event.type !== 'turn.ended') return event;
  const from = run?.agents.get(event.agentId)?.turn?.startedAt ?? event.at;
  const reply = transcripts
    .get(event.agentId)
    ?.findLast(({ kind, at }) => kind === 'reply' && from <= at && at <= event.at);
  return reply ? { ...event, end: { ...event.end, words: reply.text } } : event;
}

/** Returns nothing for events that have no narration. */
function logLineOf(run: Run, event: Entry): PaneEventOf<'note'> | undefined {
  const text = narrate(run, event);
  if (!text) return undefined;
  const task = 'taskId' in event ? run.tasks.get(event.taskId ?? '') : undefined;
  const agentId = paneAgentId('agentId' in event ? event.agentId : (task?.agentId ?? LEAD));
  const error =
    event.type === 'task.returned' ||
    event.type === 'agent.setback' ||
    (event.type === 'task.closed' && event.as === 'failed');
  return { is: 'note', agentId, text, about: true, error, tone: error ? 'bad' : LOG_TONES[event.type] };
}

function applyEntry(runPane: RunPane, event: Entry): void {
  // Turns that a crash left open must end at the event before this one, or the downtime would count as time worked.
  if (event.type === 'run.grounded' || event.type === 'run.resumed') markStopped(runPane);
  const run = evolve(runPane.run, event);
  runPane.run = run;
  runPane.pane.breaks = run.breaks;
  const paneEvents = toPaneEvents(run, event, runPane.architectPattern);
  const logLine = logLineOf(run, event);
  if (logLine) paneEvents.push(logLine);
  for (const paneEvent of paneEvents) applyEvent(runPane.pane, paneEvent, event.at);
  if (event.type === 'run.finished') markStopped(runPane);
}

/** Returns the tool calls that have ended and were not counted before, and records them as counted. */
function takeNewCalls({ countedCalls }: RunPane, transcripts: Map<string, TranscriptItem[]>) {
  const calls: { at: number; event: PaneEvent }[] = [];
  for (const [agentId, items] of transcripts) {
    for (const item of items) {
      const key = `${agentId} ${item.item}`;
      if (item.kind !== 'tool' || countedCalls.has(key) || !['completed', 'failed'].includes(item.tool.status))
        continue;
      countedCalls.add(key);
      const edit = ['edit', 'delete', 'move'].includes(item.tool.kind);
      const failed = item.tool.status === 'failed';
      const event: PaneEvent = { is: 'tool', agentId: paneAgentId(agentId), what: item.text, edit, failed, step: true };
      calls.push({ at: item.at, event });
    }
  }
  return calls;
}

/**
 * Applies the run's next events and the tool calls that have ended since the last update, in order of time.
 * `transcripts` holds whole transcripts, by the id of their agent.
 */
export function updateRunPane(runPane: RunPane, events: Entry[], transcripts: Map<string, TranscriptItem[]>): void {
  const latestFirst = takeNewCalls(runPane, transcripts).sort((a, b) => b.at - a.at);
  function applyCallsBefore(time: number): void {
    for (let call = latestFirst.at(-1); call && call.at < time; call = latestFirst.at(-1)) {
      applyEvent(runPane.pane, call.event, call.at);
      latestFirst.pop();
    }
  }
  for (const event of events) {
    applyCallsBefore(event.at);
    applyEntry(runPane, withAnswer(runPane.run, event, transcripts));
  }
  applyCallsBefore(Number.POSITIVE_INFINITY);
}
