import { isToRun, type Stories, type Story } from './story.ts';

type Ordered = Pick<Stories, 'inTurn'> & { stories: Story[] };

const rank = ({ priority = Number.MAX_SAFE_INTEGER }: Story) => priority;

/** The stories that are to run: by priority, and else as the file has them. */
export const byPriority = (stories: Story[]): Story[] => stories.filter(isToRun).sort((a, b) => rank(a) - rank(b));

/** The ids of the stories in the order in which they run one at a time. It is empty if only dependencies hold them. */
export function turnOrder({ stories, inTurn = stories.every(({ dependsOn }) => dependsOn.length === 0) }: Ordered) {
  const open = new Map(byPriority(stories).map((story) => [story.id, story]));
  if (!inTurn || open.size < 2) return [];
  const order = new Set<string>();
  const add = (id: string): void => {
    if (order.has(id) || !open.has(id)) return;
    open.get(id)?.dependsOn.forEach(add);
    order.add(id);
  };
  for (const id of open.keys()) add(id);
  return [...order];
}

/** The stories that are to run, in groups. Each has its longest chain of dependencies in the groups before it. */
function stepsByDependencies(stories: Story[]): string[][] {
  const open = new Map(byPriority(stories).map((story) => [story.id, story]));
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    const story = open.get(id);
    if (!story) return -1;
    const depth = depths.get(id) ?? Math.max(-1, ...story.dependsOn.map(depthOf)) + 1;
    depths.set(id, depth);
    return depth;
  };
  const steps: string[][] = [];
  for (const id of open.keys()) steps[depthOf(id)] = [...(steps[depthOf(id)] ?? []), id];
  return steps;
}

/** The order of a run: its rule as a sentence, and the ids of the stories that may run side by side at each step. */
export function describeOrder(prd: Ordered): { rule: string; steps: string[][] } {
  const inTurn = turnOrder(prd).map((id) => [id]);
  if (inTurn.length > 0) {
    const rule = prd.inTurn
      ? 'They run one at a time, in the order of the list.'
      : 'It declares no dependencies, so they run in priority order.';
    return { rule, steps: inTurn };
  }
  const steps = stepsByDependencies(prd.stories);
  return {
    rule: steps.length > 0 ? 'Each starts once those that it comes after have landed.' : 'Nothing is left to run.',
    steps,
  };
}
