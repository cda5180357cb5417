import { type FlowResult, flowResult, replied } from '../../kinds/workflow/effects.ts';
import type { Reply } from '../../kinds/workflow/state.ts';
import type {
  Candidate,
  Checked,
  Checkpoint,
  Committed,
  Detected,
  Failure,
  MovedHead,
  Prepared,
  Session,
  TurnEnd,
} from '../base/outcomes.ts';
import { lines, listed, paragraphs } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFailure, explainFailure } from '../prompts/feedback.ts';
import { headChecked, headSurveyed } from '../rules/head.ts';
import { batchBuilt, batchChecked, batchLanded } from '../rules/merge-queue.ts';
import { type ProviderRefusal, providerRefused } from '../rules/outages.ts';
import { failTask } from '../rules/send-back.ts';
import { workCommitted } from '../rules/submission.ts';
import { type Circumstances, endTurn, restartOrGiveUp } from '../rules/turn-end.ts';
import type { Agent } from '../state/agent.ts';
import { ask, hasFault, QUEUE } from '../state/approval.ts';
import { agentOf, type Run, taskOf } from '../state/run.ts';
import { type Effect, keyOf, plan } from './plan.ts';

/** How an effect came out. Only the engine makes these: no route or tool accepts one. */
export type Result =
  | { kind: 'prepared'; prepared: Prepared }
  | { kind: 'committed'; committed: Committed }
  | { kind: 'checkpointed'; checkpoint: Checkpoint }
  | { kind: 'launched'; session: Session }
  | { kind: 'sent' }
  | ({ kind: 'turned-away' } & ProviderRefusal)
  | ({ kind: 'ended'; end: TurnEnd; reply?: Reply } & Circumstances)
  | { kind: 'flowed'; result: FlowResult }
  | { kind: 'built'; candidate: Candidate }
  | ({ kind: 'checked'; ms: number } & Checked)
  | { kind: 'hooked'; failure?: Failure }
  | ({ kind: 'elsewhere' } & MovedHead)
  | { kind: 'surveyed'; found: Detected }
  | { kind: 'done' }
  | { kind: 'error'; message: string };

const jobTask = (run: Run, { job }: Agent) => (job?.taskId === undefined ? undefined : taskOf(run, job.taskId));

function prepared(run: Run, agent: Agent, { conflicts, setupFailure }: Prepared): Event[] {
  const event: Event = { type: 'agent.prepared', agentId: agent.id, conflicts, setupFailure };
  const task = jobTask(run, agent);
  // A detected command is only a guess, and on a later start the agent may be the one to mend it.
  if (!setupFailure || !run.settings.workspace.setup || agent.job?.kind !== 'work' || task?.starts !== 1)
    return [event];
  const evidence = paragraphs(
    explainFailure(setupFailure),
    'If you retry the task, it starts even if set-up fails again.',
  );
  return [event, ...failTask(run, task, describeFailure(setupFailure), evidence)];
}

const DOING: Partial<Record<Effect['kind'], string>> = {
  prepare: 'prepare the worktree of',
  commit: 'commit the work of',
  save: 'save the work of',
  build: 'merge the waiting tasks',
  check: 'run the checks',
  verify: 'run the checks',
  land: "move the run's branch",
  confirm: "read the run's branch",
  survey: 'look for checks',
};

function fault(run: Run, effect: Effect, message: string): Event[] {
  const of = 'agentId' in effect ? effect.agentId : QUEUE;
  const what = [DOING[effect.kind] ?? effect.kind, of !== QUEUE && of].filter(Boolean).join(' ');
  return hasFault(run, of) ? [] : [ask(run, { kind: 'fault', of }, `Could not ${what}: ${message}`)];
}

/** What can't be changed in a live session, as some providers' effort, is set when its process starts again. */
function chosen({ id: agentId, wishes: [wish] }: Agent, result: Result): Event[] {
  const restart: Event = { type: 'agent.stopping', agentId };
  if (result.kind !== 'launched') return [restart];
  const { session } = result;
  return [{ type: 'agent.switched', agentId, session }, ...(wish?.effort && !session.effort ? [restart] : [])];
}

function checkpointed(result: Result): { ok: boolean; text: string } {
  if (result.kind !== 'checkpointed')
    return { ok: false, text: `Nothing was committed: ${'message' in result && result.message}` };
  const { commit, files, left } = result.checkpoint;
  const made =
    files.length > 0 ? `Committed ${listed(files, 50)} as ${commit.slice(0, 7)}.` : 'There was nothing new to commit.';
  return { ok: true, text: lines(made, left.length > 0 && `Changed, but left out: ${listed(left, 50)}.`) };
}

/** A hook that fails, or can't be run, only warns. */
function hookRan({ hooks: [due] }: Run, result: Result): Event[] {
  const failure = result.kind === 'hooked' ? result.failure : undefined;
  const why = result.kind === 'error' ? result.message : failure && `${describeFailure(failure)}. See ${failure.log}`;
  const ran: Event = { type: 'hook.ran', hook: due?.name ?? '', failure };
  return why ? [ran, { type: 'run.warned', text: `${due?.name}: ${why}` }] : [ran];
}

function agentReport(run: Run, effect: Extract<Effect, { agentId: string }>, result: Result, now: number): Event[] {
  const { agentId } = effect;
  const agent = agentOf(run, agentId);
  const task = jobTask(run, agent);
  if (effect.kind === 'halt') return [{ type: 'agent.down', agentId }];
  if (effect.kind === 'remove') {
    return [{ type: 'agent.cleared', agentId, left: result.kind === 'error' ? result.message : undefined }];
  }
  if (effect.kind === 'checkpoint') return [{ type: 'checkpoint.made', agentId, ...checkpointed(result) }];
  if (effect.kind === 'choose') return chosen(agent, result);
  switch (result.kind) {
    case 'turned-away':
      return [{ type: 'agent.down', agentId, detail: result.detail }, ...providerRefused(run, agent, result, now)];
    case 'prepared':
      return prepared(run, agent, result.prepared);
    case 'committed':
      return task ? workCommitted(run, task, agentId, result.committed) : [];
    case 'launched':
      return [{ type: 'agent.started', agentId, session: result.session }];
    case 'sent':
      return [{ type: 'turn.sent', agentId }];
    case 'ended': {
      const events = endTurn(run, agent, result.end, now, result);
      const whole = events.every((event) => event.type === 'turn.ended' && event.end.reason === 'finished');
      return result.reply && whole ? [...events, ...replied(run, agent, result.reply)] : events;
    }
    case 'error':
      if (effect.kind === 'prompt')
        return endTurn(run, agent, { reason: 'error', words: '', detail: result.message }, now);
      if (effect.kind !== 'launch') return fault(run, effect, result.message);
      return [
        { type: 'agent.down', agentId, detail: result.message },
        ...restartOrGiveUp(run, agent, result.message, now),
      ];
    default:
      return effect.kind === 'save' ? [{ type: 'agent.saved', agentId }] : [];
  }
}

/** Turns an effect's result into facts. One that comes when its effect is no longer wanted is stale, and gives none. */
export function absorb(run: Run, effect: Effect, result: Result, now: number): Event[] {
  const key = keyOf(effect);
  if (!plan(run).some((wanted) => wanted.kind === effect.kind && keyOf(wanted) === key)) return [];
  if ('agentId' in effect) return agentReport(run, effect, result, now);
  if (effect.kind === 'flow') return result.kind === 'flowed' ? flowResult(run, effect.step, result.result) : [];
  if (effect.kind === 'hook') return hookRan(run, result);
  if (effect.kind === 'evict') {
    const { taskId } = effect;
    const text =
      result.kind === 'error' && `The changes of ${taskId} are still in the shared folder: ${result.message}`;
    return [{ type: 'task.evicted', taskId }, ...(text ? [{ type: 'run.warned', text } as const] : [])];
  }

  const { batch } = run.queue;
  switch (result.kind) {
    case 'surveyed':
      return headSurveyed(run, run.head, result.found);
    case 'built':
      return batchBuilt(run, result.candidate);
    case 'checked':
      return batch ? batchChecked(run, batch, result, result.ms) : headChecked(run, result, result.ms);
    case 'elsewhere':
      return [{ type: 'head.moved', commit: result.commit, missing: result.missing }];
    case 'error':
      return fault(run, effect, result.message);
    default:
      return batch ? batchLanded(run, batch) : [{ type: 'head.confirmed' }];
  }
}
