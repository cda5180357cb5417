import type { RefusalCause } from './outcomes.ts';

/** A problem with the user's input or installation. The message gives the cause and the fix. The CLI exits with 2. */
export class InputError extends Error {
  override name = 'InputError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** An agent could not start because of its provider, so starting it again at once would not help. */
export class ProviderFault extends Error {
  readonly kind: RefusalCause;

  constructor(kind: ProviderFault['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The run, agent or question that was named does not exist. */
export class NotFound extends InputError {}
