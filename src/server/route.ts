import { z } from 'zod';
import type { Engine } from '../engine/engine.ts';
import type { Notifier } from '../notify/notifier.ts';

export interface Context {
  engine: Engine;
  notifier: Notifier;
  param(name: string): string;
}

export interface Route<Input = unknown, Answer = unknown> {
  summary: string;
  /** The query of a GET or DELETE; the JSON body of a POST. */
  input: z.ZodType<Input>;
  handle(input: Input, context: Context): Answer;
}

export const route = <Input, Answer>(
  summary: string,
  input: z.ZodType<Input>,
  handle: Route<Input, Answer>['handle'],
): Route<Input, Answer> => ({
  summary,
  input,
  handle,
});

export const noInput = z.object({});

/** A field of the routes that store something by its name. */
export const replace = z.boolean().default(true).describe('With false, a name that is taken is refused');

/** An error that is sent to the client with its own HTTP status and code. */
export class HttpError extends Error {
  readonly status: 400 | 403 | 404 | 409 | 422 | 429;
  readonly code: string;

  constructor(status: HttpError['status'], code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}
