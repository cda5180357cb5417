import { graphlib, layout } from '@dagrejs/dagre';
import { useMemo } from 'react';

export type Link = [from: string, to: string];
type Spot = { x: number; y: number };

/** Past this, crossings are not worth the wait. */
const MOST_TIDIED = 150;

/** A taller column would run off the screen. */
const MOST_ROWS = 10;

/** The ids in their order, grouped by how long a chain leads to them. */
function ranksOf(ids: string[], links: Link[]): string[][] {
  const needs = new Map(ids.map((id): [string, string[]] => [id, []]));
  for (const [from, to] of links) needs.get(to)?.push(from);
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) depths.set(id, 1 + Math.max(-1, ...(needs.get(id) ?? []).map(depthOf)));
    return depths.get(id) ?? 0;
  };
  const ranks = Array.from({ length: 1 + Math.max(-1, ...ids.map(depthOf)) }, (): string[] => []);
  for (const id of ids) ranks[depthOf(id)]?.push(id);
  return ranks;
}

/** Each rank is a column, or a block of them if it is tall. */
function inColumns(ranks: string[][], width: number, height: number): Map<string, Spot> {
  const spots = new Map<string, Spot>();
  const [across, down] = [width + height / 6, height + height / 6];
  let left = 0;
  for (const rank of ranks) {
    const rows = rank.length > MOST_ROWS ? Math.ceil(Math.sqrt(rank.length * 2)) : rank.length;
    for (const [i, id] of rank.entries())
      spots.set(id, { x: left + Math.floor(i / rows) * across, y: (i % rows) * down });
    left += Math.ceil(rank.length / Math.max(1, rows)) * across + width * 0.4;
  }
  return spots;
}

/** The top left corner of each box, flowing left to right. It is worked out again only when the shape changes. */
export function useLayout(ids: string[], links: Link[], width: number, height: number): Map<string, Spot> {
  const shape = JSON.stringify([ids, links]);
  return useMemo(() => {
    const [ids, links]: [string[], Link[]] = JSON.parse(shape);
    const ranks = ranksOf(ids, links);
    if (ids.length > MOST_TIDIED || links.length > 3 * MOST_TIDIED || ranks.some(({ length }) => length > MOST_ROWS))
      return inColumns(ranks, width, height);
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
