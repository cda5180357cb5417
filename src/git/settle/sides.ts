/** One thing as it was when the task started, as it is in the landed work, and as the task has it. */
export interface Sides<T> {
  base: T;
  landed: T;
  task: T;
}

export const mapSides = <T, U>({ base, landed, task }: Sides<T>, change: (side: T) => U): Sides<U> => ({
  base: change(base),
  landed: change(landed),
  task: change(task),
});

export async function awaitSides<T>(sides: Sides<Promise<T>>): Promise<Sides<T>> {
  const [base, landed, task] = await Promise.all([sides.base, sides.landed, sides.task]);
  return { base, landed, task };
}

/** Thrown, at any depth, when a conflict needs judgement. The task's author then gets the conflict. */
export class Doubt extends Error {}

/** The side that has changed, or either if they agree. Returns undefined if both have changed in different ways. */
export function changedSide<T>(
  { base, landed, task }: Sides<T>,
  isSame: (a: T, b: T) => boolean = Object.is,
): 'landed' | 'task' | undefined {
  if (isSame(base, task) || isSame(landed, task)) return 'landed';
  return isSame(base, landed) ? 'task' : undefined;
}

/** The value of the side that has changed. */
export function changedValue<T>(sides: Sides<T>): T {
  const side = changedSide(sides);
  if (!side) throw new Doubt('both sides changed the same thing');
  return sides[side];
}
