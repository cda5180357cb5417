/** A fault in what the user gave us or has installed. The message names the cause and the cure; commands exit 2. */
export class InputError extends Error {
  override name = 'InputError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The run, agent or question that was named does not exist. */
export class NotFound extends InputError {}
