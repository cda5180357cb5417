import { useState } from 'react';
import { useLocation } from 'wouter';
import { clock, dotted, oneLine } from '../../core/base/text.ts';
import { periodsGoing, timeGoing } from '../../core/state/breaks.ts';
import { NO_AGENT, PURPOSES } from '../../views/history.ts';
import { shownAgentStatus } from '../../views/summary.ts';
import { type RunView, useRun } from '../run/context.ts';
import { PURPOSE_TONE, STATUS, type Tone, timeOf } from '../ui/format.ts';
import { Filter } from '../ui/primitives.tsx';
import { type Lane, Lanes } from './lanes.tsx';

const LEGEND: [string, Tone][] = [...Object.entries(PURPOSE_TONE), ['cut short', 'bad'], ['message', 'muted']];

/** An empty value lets everything through. */
type Filters = Record<'role' | 'kind' | 'status', string>;
type LanesByAgent = Map<string, Lane>;

const passes = (filter: string, value: string) => !filter || filter === value;

/** Adds a bar for each turn that passes the filter, and one for each time that an agent was idle. */
function addBars(lanes: LanesByAgent, { run, history, now, liveRun }: RunView, kindFilter: string): void {
  const idleSince = new Map<string, number>();
  for (const entry of liveRun.history.entries) {
    if (entry.type === 'agent.created') idleSince.set(entry.agentId, entry.at);
  }
  function addIdleBar(id: string, end: number): void {
    for (const period of periodsGoing(run.breaks, idleSince.get(id) ?? end, end)) {
      lanes.get(id)?.bars.push({ ...period, text: dotted(id, 'idle', clock(period.end - period.start)) });
    }
  }
  for (const { agentId, taskId, purpose, reason = 'finished', start, end = now } of history.turns) {
    addIdleBar(agentId, start);
    idleSince.set(agentId, end);
    if (!passes(kindFilter, purpose)) continue;
    const cutShort = reason !== 'finished';
    const length = clock(timeGoing(run.breaks, start, end));
    const text = dotted(agentId, purpose, taskId, timeOf(start, true), length, cutShort && reason);
    lanes.get(agentId)?.bars.push({ start, end, text, tone: cutShort ? 'bad' : PURPOSE_TONE[purpose] });
  }
  for (const id of lanes.keys()) if (!run.agents.get(id)?.ended) addIdleBar(id, now);
}

/** A message is marked in its sender's lane. If the sender has none, it is marked in its first recipient's. */
function addMessageMarks(lanes: LanesByAgent, { run }: RunView): void {
  for (const { from, to, at, text } of run.posts.values()) {
    const lane = lanes.get(from) ?? lanes.get(to[0] ?? '');
    lane?.marks.push({
      at,
      tone: 'muted',
      to: to.length === 1 ? to[0] : undefined,
      text: `${from} to ${to.join(', ')}: ${oneLine(text, 140)}`,
    });
  }
}

function addMergeMarks(lanes: LanesByAgent, { history }: RunView): void {
  for (const { author, at, text } of history.lines) {
    if (author) lanes.get(author)?.marks.push({ at, tone: 'ok', text });
  }
}

function lanesOf(view: RunView, filter: Filters): Lane[] {
  const agents = view.report.agents.filter(
    (agent) => passes(filter.role, agent.role) && passes(filter.status, shownAgentStatus(agent)),
  );
  const lanes: LanesByAgent = new Map(agents.map(({ id }) => [id, { id, bars: [], marks: [] }]));
  addBars(lanes, view, filter.kind);
  if (passes(filter.kind, 'messages')) addMessageMarks(lanes, view);
  if (!filter.role && !filter.status) lanes.set(NO_AGENT, { id: NO_AGENT, bars: [], marks: [] });
  if (passes(filter.kind, 'merges')) addMergeMarks(lanes, view);
  return [...lanes.values()].filter(({ id, marks }) => id !== NO_AGENT || marks.length > 0);
}

export default function TimelineTab() {
  const view = useRun();
  const { run, report } = view;
  const [, navigate] = useLocation();
  const [filter, setFilter] = useState<Filters>({ role: '', kind: '', status: '' });

  // A workflow has no branch, so its nodes end with a result and not with a merge.
  const landing = run.workflow ? 'result' : 'merge';
  const select = (key: keyof typeof filter, all: string, options: Parameters<typeof Filter>[0]['options']) => (
    <Filter
      all={all}
      options={options}
      value={filter[key]}
      onChange={(value) => setFilter({ ...filter, [key]: value })}
    />
  );
  return (
    <>
      <div className="flex flex-wrap items-center gap-2 px-4 py-3">
        {select('role', 'All roles', [...new Set(report.agents.map(({ role }) => role))])}
        {select('kind', 'All kinds', [...PURPOSES, 'messages', ['merges', `${landing}s`]])}
        {select(
          'status',
          'Any status',
          [...new Set(report.agents.map(shownAgentStatus))].map((status) => [status, STATUS[status][0]]),
        )}
        <span className="ml-auto text-muted text-xs max-md:hidden">
          Ctrl and the wheel zoom · drag or arrow keys pan
        </span>
      </div>
      <Lanes
        lanes={lanesOf(view, filter)}
        legend={[...LEGEND, [landing, 'ok']]}
        idle="idle"
        onOpen={(id) => navigate(`/runs/${run.id}/${id === NO_AGENT ? 'changes' : `chat/${id}`}`)}
      />
    </>
  );
}
