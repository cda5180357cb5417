import { graphlib, layout } from '@dagrejs/dagre';
import { useMemo } from 'react';

export type Link = [from: string, to: string];
type Point = { x: number; y: number };

/** Dagre reduces crossing edges, but is too slow for larger graphs. Those are laid out in plain columns. */
const MAX_DAGRE_NODES = 150;

/** A taller column would run off the screen. */
const MAX_ROWS = 10;

/** Groups the ids by the length of the longest path that leads to them, keeping their order within each group. */
function ranksOf(ids: string[], links: Link[]): string[][] {
  const predecessors = new Map(ids.map((id): [string, string[]] => [id, []]));
  for (const [from, to] of links) predecessors.get(to)?.push(from);
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) depths.set(id, 1 + Math.max(-1, ...(predecessors.get(id) ?? []).map(depthOf)));
    return depths.get(id) ?? 0;
  };
  const ranks = Array.from({ length: 1 + Math.max(-1, ...ids.map(depthOf)) }, (): string[] => []);
  for (const id of ids) ranks[depthOf(id)]?.push(id);
  return ranks;
}

/** Places each rank in one column, or in several adjacent columns if it has too many nodes for one. */
function inColumns(ranks: string[][], width: number, height: number): Map<string, Point> {
  const positions = new Map<string, Point>();
  const [columnStep, rowStep] = [width + height / 6, height + height / 6];
  let left = 0;
  for (const rank of ranks) {
    const rows = rank.length > MAX_ROWS ? Math.ceil(Math.sqrt(rank.length * 2)) : rank.length;
    for (const [i, id] of rank.entries())
      positions.set(id, { x: left + Math.floor(i / rows) * columnStep, y: (i % rows) * rowStep });
    left += Math.ceil(rank.length / Math.max(1, rows)) * columnStep + width * 0.4;
  }
  return positions;
}

/**
 * Lays the graph out from left to right, and returns the top left corner of each box. The result is reused until the
 * nodes or links change.
 */
export function useLayout(ids: string[], links: Link[], width: number, height: number): Map<string, Point> {
  const shape = JSON.stringify([ids, links]);
  return useMemo(() => {
    const [ids, links]: [string[], Link[]] = JSON.parse(shape);
    const ranks = ranksOf(ids, links);
    if (
      ids.length > MAX_DAGRE_NODES ||
      links.length > 3 * MAX_DAGRE_NODES ||
      ranks.some(({ length }) => length > MAX_ROWS)
    )
      return inColumns(ranks, width, height);
    const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: height / 4, ranksep: width * 0.3 });
    // Dagre keeps nodes in plain objects, where an id such as "constructor" would collide, so they get numbered keys.
    const keys = new Map(ids.map((id, i) => [id, `n${i}`]));
    for (const key of keys.values()) graph.setNode(key, { width, height });
    for (const [from, to] of links) graph.setEdge(keys.get(from) ?? '', keys.get(to) ?? '', {});
    layout(graph);
    return new Map(
      Array.from(keys, ([id, key]) => [id, { x: graph.node(key).x - width / 2, y: graph.node(key).y - height / 2 }]),
    );
  }, [shape, width, height]);
}
