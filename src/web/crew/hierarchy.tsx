import { Link } from 'wouter';
import { shownAgentStatus } from '../../views/summary.ts';
import { useRun } from '../run/context.ts';
import { Canvas } from '../ui/canvas.tsx';
import type { Link as Edge } from '../ui/layout.ts';
import { Status } from '../ui/primitives.tsx';
import { Avatar, modelOf } from './agent-info.tsx';

export default function Hierarchy() {
  const { run, report } = useRun();
  const boxes = report.agents.map((agent) => ({
    id: agent.id,
    content: (
      <Link
        href={`/runs/${run.id}/chat/${agent.id}`}
        className="card flex size-full flex-col justify-between p-2.5 text-text"
      >
        <span className="flex items-center gap-2 font-medium">
          <Avatar agent={agent} /> <span className="truncate">{agent.id}</span>
        </span>
        <span className="flex items-center justify-between gap-2">
          <span className="truncate text-muted text-xs">{agent.taskId ?? modelOf(agent)}</span>
          <Status of={shownAgentStatus(agent)} />
        </span>
      </Link>
    ),
  }));
  return (
    <Canvas boxes={boxes} links={report.agents.flatMap(({ id, parent }): Edge[] => (parent ? [[parent, id]] : []))} />
  );
}
