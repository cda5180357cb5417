/** A fault in what the user gave us or has installed. The message names the cause and the cure; commands exit 2. */
export class InputError extends Error {
  override name = 'InputError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** An agent could not start because of its provider, so starting it again at once would not help. */
export class ProviderFault extends Error {
  readonly kind: 'unavailable' | 'signed_out';

  constructor(kind: ProviderFault['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The run, agent or question that was named does not exist. */
export class NotFound extends InputError {}
