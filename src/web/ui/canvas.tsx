import { Background, Controls, Handle, type Node, type NodeProps, Position, ReactFlow } from '@xyflow/react';
import '@xyflow/react/style.css';
import type { ReactNode } from 'react';
import { type Link, useLayout } from './layout.ts';
import { colorOf } from './look.ts';

const [WIDTH, HEIGHT] = [220, 84];

function Box({ data }: NodeProps<Node<{ face: ReactNode }>>) {
  return (
    <>
      <Handle type="target" position={Position.Left} className="invisible" />
      {data.face}
      <Handle type="source" position={Position.Right} className="invisible" />
    </>
  );
}

const TYPES = { box: Box };

/** Boxes and arrows that can be panned and zoomed. */
export function Canvas({
  boxes,
  links,
  isStrong,
}: {
  boxes: { id: string; face: ReactNode }[];
  links: Link[];
  isStrong?(link: Link): boolean;
}) {
  const spots = useLayout(
    boxes.map(({ id }) => id),
    links,
    WIDTH,
    HEIGHT,
  );
  const size = { width: WIDTH, height: HEIGHT };
  const handles = [
    { type: 'target' as const, position: Position.Left, x: 0, y: HEIGHT / 2 },
    { type: 'source' as const, position: Position.Right, x: WIDTH, y: HEIGHT / 2 },
  ];
  const nodes = boxes.map(({ id, face }) => ({
    id,
    type: 'box',
    data: { face },
    position: spots.get(id) ?? { x: 0, y: 0 },
    ...size,
    // Only boxes in view are rendered, and "Fit view" leaves out any that it has no measure of.
    measured: size,
    handles,
    style: { pointerEvents: 'all' as const },
  }));
  // A graph too large to read whole opens on its beginning.
  const opening = nodes.filter(({ position: { x, y } }) => x < innerWidth * 1.1 && y < innerHeight);
  const edges = links.map((link) => ({
    id: JSON.stringify(link),
    source: link[0],
    target: link[1],
    style: isStrong?.(link)
      ? { stroke: colorOf('accent'), strokeWidth: 2 }
      : { stroke: colorOf('muted'), opacity: 0.5 },
  }));
  return (
    <div className="min-h-0 flex-1 [--xy-background-color:var(--color-page)]">
      <ReactFlow
        key={boxes.length}
        {...{ nodes, edges }}
        nodeTypes={TYPES}
        fitView
        fitViewOptions={{ nodes: opening, maxZoom: 1.1, minZoom: 0.4 }}
        minZoom={0.05}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        onlyRenderVisibleElements
        proOptions={{ hideAttribution: true }}
      >
        <Background color="var(--color-line)" size={1.5} />
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}
