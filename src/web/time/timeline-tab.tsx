import { useState } from 'react';
import { useLocation } from 'wouter';
import { clock, dotted, oneLine } from '../../core/base/text.ts';
import { PURPOSES } from '../../views/chronicle.ts';
import { useRun } from '../run/context.ts';
import { PURPOSE_TONE, STATUS, type Tone, timeOf } from '../ui/look.ts';
import { Filter } from '../ui/parts.tsx';
import { type Lane, Lanes } from './lanes.tsx';

const LEGEND: [string, Tone][] = [
  ...Object.entries(PURPOSE_TONE),
  ['cut short', 'bad'],
  ['message', 'muted'],
  ['merge', 'ok'],
];

export default function TimelineTab() {
  const { run, report, history, now, feed } = useRun();
  const [, navigate] = useLocation();
  const [filter, setFilter] = useState({ role: '', kind: '', status: '' });
  const fits = (key: keyof typeof filter, value: string) => !filter[key] || filter[key] === value;
  const agents = report.agents.filter(({ role, status }) => fits('role', role) && fits('status', status));
  const lanes = new Map(agents.map(({ id }): [string, Lane] => [id, { id, bars: [], marks: [] }]));

  const idleSince = new Map<string, number>();
  for (const entry of feed.chronicle.entries)
    if (entry.type === 'agent.created') idleSince.set(entry.agentId, entry.at);
  const rest = (id: string, end: number) => {
    const start = idleSince.get(id) ?? end;
    if (end > start) lanes.get(id)?.bars.push({ start, end, text: dotted(id, 'idle', clock(end - start)) });
  };
  for (const { agentId, taskId, purpose, reason = 'finished', start, end = now } of history.turns) {
    rest(agentId, start);
    idleSince.set(agentId, end);
    const text = dotted(
      agentId,
      purpose,
      taskId,
      timeOf(start, true),
      clock(end - start),
      reason !== 'finished' && reason,
    );
    if (fits('kind', purpose))
      lanes.get(agentId)?.bars.push({ start, end, text, tone: reason === 'finished' ? PURPOSE_TONE[purpose] : 'bad' });
  }
  for (const { id } of agents) if (!run.agents.get(id)?.ended) rest(id, now);
  for (const { from, to, at, text } of fits('kind', 'messages') ? run.posts.values() : []) {
    const lane = lanes.get(from) ?? lanes.get(to[0] ?? '');
    lane?.marks.push({
      at,
      tone: 'muted',
      to: to.length === 1 ? to[0] : undefined,
      text: `${from} to ${to.join(', ')}: ${oneLine(text, 140)}`,
    });
  }
  for (const { taskId = '', type, at, text } of fits('kind', 'merges') ? history.lines : []) {
    if (type === 'task.landed') lanes.get(run.tasks.get(taskId)?.agentId ?? '')?.marks.push({ at, tone: 'ok', text });
  }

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
        {select('kind', 'All kinds', [...PURPOSES, 'messages', 'merges'])}
        {select(
          'status',
          'Any status',
          [...new Set(report.agents.map(({ status }) => status))].map((status) => [status, STATUS[status][0]]),
        )}
        <span className="ml-auto text-muted text-xs max-md:hidden">
          Ctrl and the wheel zoom · drag or arrow keys pan
        </span>
      </div>
      <Lanes
        lanes={[...lanes.values()]}
        legend={LEGEND}
        idle="idle"
        onOpen={(id) => navigate(`/runs/${run.id}/chat/${id}`)}
      />
    </>
  );
}
