import type { Detected } from '../core/base/outcomes.ts';
import { USER } from '../core/base/roles.ts';
import type { Event } from '../core/events/event.ts';
import type { Kind } from '../core/kind.ts';
import type { Start } from '../core/rules/lifecycle.ts';
import type { Run } from '../core/state/run.ts';
import type { Source } from '../plans/source.ts';

/** What the user asked for. */
export interface RunRequest {
  task?: string;
  /** The file that the run starts from. */
  source?: Source;
  /** That file's path from the top of the repository, if it is committed there. */
  tracked?: string;
  /** The files for the lead to read first, each one quoted. */
  context?: string;
  /** True if the request names models for a planner, executors or reviewers, or limits the planner's turns. */
  namesRoles?: boolean;
  /** True if the file is to run as it is written, with no planner. */
  withoutPlanner?: boolean;
}

/** What is known of every run before its kind is asked to begin it. */
export type Opening = Omit<Start, 'goal' | 'background'>;

/** A provider that a run can't do without. `because` is a sentence that says what asks for it. */
export interface RequiredProvider {
  id: string;
  because: string;
}

/** A kind of run, together with how one begins. */
export interface KindDefinition extends Kind {
  /** True if this kind should run the request. The kinds are asked in the order of `KINDS`. */
  accepts(request: RunRequest): boolean;
  /** The first events of the run. `found` are the checks and set-up that were detected. */
  begin(opening: Opening, request: RunRequest, found: Detected): Event[];
  /** True if the kind takes its models from the `roles` setting, whose providers must then be available. */
  usesRoleSettings?: boolean;
  /** The providers that must be installed before such a run starts, and before it resumes. */
  requiredProviders?: { toStart(request: RunRequest): RequiredProvider[]; toResume(run: Run): RequiredProvider[] };
}

/** The start of a run with a lead, who is given the request's context files. */
export const startWithLead = (opening: Opening, goal: string, { context }: RunRequest): Start => ({
  ...opening,
  goal,
  background: context ? { by: USER, text: context } : undefined,
});
