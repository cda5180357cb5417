import type { Secrets } from '../secrets/secrets.ts';

/** What the cluster needs of the process that owns the journals. */
export interface Owner {
  stateDir: string;
  secrets: Secrets;
  /** Small values that survive a restart. `set` stores what `work` returns, and undefined deletes the value. */
  notes: { get<T>(name: string): T | undefined; set(name: string, work: () => unknown): void };
  /**
   * Stores the value that `work` returns under `name`, in one transaction with all that `work` journals. Throws if that
   * fails.
   */
  record(runId: string, name: string, work: () => unknown): void;
  /** Has the engine plan every run again, because time has passed or a worker has come or gone. */
  replan(): void;
  /** Whether any run that is being driven still has an agent on that worker. */
  hasAgentsOn(workerId: string): boolean;
  /** Records that work of the run goes to a worker, given by its name, on which the sandbox does not work. */
  runsUnconfined(runId: string, worker: string, problem: string): void;
  /** Whether the run must stay on the server's machine. */
  staysHere(runId: string): boolean;
  runStatus(runId: string): 'active' | 'stopped' | 'over';
}
