export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The user has stopped the command. It exits with 130. */
export class Interrupted extends Error {}

/** Gives `work` a signal that a stop signal aborts. If it then fails, `Interrupted` is thrown with that message. */
export async function interruptible<T>(message: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const control = new AbortController();
  const abort = () => control.abort();
  for (const name of STOP_SIGNALS) process.on(name, abort);
  try {
    return await work(control.signal);
  } catch (error) {
    throw control.signal.aborted ? new Interrupted(message) : error;
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, abort);
  }
}
