import type { Secrets } from '../secrets/secrets.ts';

/** What the cluster needs of the process that owns the journals. */
export interface Owner {
  stateDir: string;
  secrets: Secrets;
  notes: { get<T>(name: string): T | undefined; set(name: string, work: () => unknown): void };
  /** Commits what `work` journals and the note that it gives, both or neither. Throws if that fails. */
  record(runId: string, name: string, work: () => unknown): void;
  /** Time has passed, or a worker has come or gone. */
  stir(): void;
  /** Does a run that is being driven still have an agent there? */
  needs(workerId: string): boolean;
  /** Is the run kept off the workers? */
  staysHere(runId: string): boolean;
  standing(runId: string): 'active' | 'stopped' | 'over';
}
