import { z } from 'zod';
import type { Run } from '../state/run.ts';

export interface EventDefinition<Shape extends z.ZodRawShape> {
  schema: z.ZodObject<Shape>;
  /** Changes the run in place. It decides nothing and reads nothing but the run and the event. */
  apply(run: Run, event: z.infer<z.ZodObject<Shape>> & { at: number; seq: number }): void;
}

/** Defines one kind of event: its fields, and what it means for the run. */
export const defineEvent = <Shape extends z.ZodRawShape>(
  shape: Shape,
  apply: EventDefinition<Shape>['apply'],
): EventDefinition<Shape> => ({
  schema: z.object(shape),
  apply,
});
