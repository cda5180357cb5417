import { z } from 'zod';
import type { Run } from '../state/run.ts';

export interface EventDefinition<Shape extends z.ZodRawShape> {
  schema: z.ZodObject<Shape>;
  /** Changes the run in place. It decides nothing and reads only the run and the event, so old journals keep their meaning. */
  apply(run: Run, event: z.infer<z.ZodObject<Shape>> & { at: number; seq: number }): void;
}

/** Definitions by the type of their event. */
export type EventTable = Record<string, EventDefinition<z.ZodRawShape>>;

/** Defines one type of event: its fields, and how it changes the run. */
export const defineEvent = <Shape extends z.ZodRawShape>(
  shape: Shape,
  apply: EventDefinition<Shape>['apply'],
): EventDefinition<Shape> => ({ schema: z.object(shape), apply });
