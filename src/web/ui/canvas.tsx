import {
  Background,
  Controls,
  type FitViewOptions,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from '@xyflow/react';
import '@xyflow/react/style.css';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { colorOf } from './format.ts';
import { type Link, useLayout } from './layout.ts';

const [WIDTH, HEIGHT] = [220, 84];

function Box({ data }: NodeProps<Node<{ content: ReactNode }>>) {
  return (
    <>
      <Handle type="target" position={Position.Left} className="invisible" />
      {data.content}
      <Handle type="source" position={Position.Right} className="invisible" />
    </>
  );
}

const NODE_TYPES = { box: Box };

function FitOnResize({ options }: { options: FitViewOptions }) {
  const { fitView } = useReactFlow();
  const size = useViewportStore(({ width, height }) => width * height);
  const fit = useEffectEvent(() => void fitView(options));
  useEffect(() => void (size > 0 && fit()), [size]);
  return null;
}

/** Boxes and arrows that can be panned and zoomed. They are fitted into the view until the user moves that. */
export function Canvas({
  boxes,
  links,
  isHighlighted,
}: {
  boxes: { id: string; content: ReactNode }[];
  links: Link[];
  isHighlighted?(link: Link): boolean;
}) {
  const positions = useLayout(
    boxes.map(({ id }) => id),
    links,
    WIDTH,
    HEIGHT,
  );
  const [isMoved, setMoved] = useState(false);
  const onMove = () => setMoved(true);
  const size = { width: WIDTH, height: HEIGHT };
  const handles = [
    { type: 'target' as const, position: Position.Left, x: 0, y: HEIGHT / 2 },
    { type: 'source' as const, position: Position.Right, x: WIDTH, y: HEIGHT / 2 },
  ];
  const nodes = boxes.map(({ id, content }) => ({
    id,
    type: 'box',
    data: { content },
    position: positions.get(id) ?? { x: 0, y: 0 },
    ...size,
    // Boxes outside the view are never rendered or measured, and "Fit view" ignores nodes with no measured size.
    measured: size,
    handles,
    style: { pointerEvents: 'all' as const },
  }));
  // If the whole graph would be too small to read, the first view shows only its top left part.
  const initiallyInView = nodes.filter(({ position: { x, y } }) => x < innerWidth * 1.1 && y < innerHeight);
  const fitOptions = { nodes: initiallyInView, maxZoom: 1.1, minZoom: 0.4 };
  const edges = links.map((link) => ({
    id: JSON.stringify(link),
    source: link[0],
    target: link[1],
    style: isHighlighted?.(link)
      ? { stroke: colorOf('accent'), strokeWidth: 2 }
      : { stroke: colorOf('muted'), opacity: 0.5 },
  }));
  return (
    <div className="min-h-0 flex-1 [--xy-background-color:var(--color-page)]">
      <ReactFlow
        key={boxes.length}
        {...{ nodes, edges }}
        nodeTypes={NODE_TYPES}
        fitView
        fitViewOptions={fitOptions}
        onMove={(event) => event && onMove()}
        minZoom={0.05}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        onlyRenderVisibleElements
        proOptions={{ hideAttribution: true }}
      >
        <Background color="var(--color-line)" size={1.5} />
        <Controls showInteractive={false} onZoomIn={onMove} onZoomOut={onMove} onFitView={onMove} />
        {!isMoved && <FitOnResize options={fitOptions} />}
      </ReactFlow>
    </div>
  );
}
