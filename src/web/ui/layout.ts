import { graphlib, layout } from '@dagrejs/dagre';
import { useMemo } from 'react';

export type Link = [from: string, to: string];
type Spot = { x: number; y: number };

/** Past this, crossings are not worth the wait. */
const MOST_TIDIED = 150;

function inColumns(ids: string[], links: Link[], width: number, height: number): Map<string, Spot> {
  const needs = new Map(ids.map((id): [string, string[]] => [id, []]));
  for (const [from, to] of links) needs.get(to)?.push(from);
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) depths.set(id, 1 + Math.max(-1, ...(needs.get(id) ?? []).map(depthOf)));
    return depths.get(id) ?? 0;
  };
  const filled: number[] = [];
  return new Map(
    ids.map((id) => {
      const column = depthOf(id);
      const row = filled[column] ?? 0;
      filled[column] = row + 1;
      return [id, { x: column * width * 1.3, y: row * height * 1.25 }];
    }),
  );
}

/** The top left corner of each box, flowing left to right. It is worked out again only when the shape changes. */
export function useLayout(ids: string[], links: Link[], width: number, height: number): Map<string, Spot> {
  const shape = JSON.stringify([ids, links]);
  return useMemo(() => {
    const [ids, links]: [string[], Link[]] = JSON.parse(shape);
    if (ids.length > MOST_TIDIED || links.length > 3 * MOST_TIDIED) return inColumns(ids, links, width, height);
    const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: height / 4, ranksep: width * 0.3 });
    // Numbered, because an id such as "constructor" is no safe key there.
    const keys = new Map(ids.map((id, i) => [id, `n${i}`]));
    for (const key of keys.values()) graph.setNode(key, { width, height });
    for (const [from, to] of links) graph.setEdge(keys.get(from) ?? '', keys.get(to) ?? '', {});
    layout(graph);
    return new Map(
      Array.from(keys, ([id, key]) => [id, { x: graph.node(key).x - width / 2, y: graph.node(key).y - height / 2 }]),
    );
  }, [shape, width, height]);
}
