import type { Entry, EventOf } from '../core/events/event.ts';
import { describeFeedback } from '../core/prompts/feedback.ts';
import { approvalsOfKind } from '../core/state/approval.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import { declaredTasks } from '../core/state/candidates.ts';
import type { Run } from '../core/state/run.ts';
import type { Phase } from '../core/state/task.ts';
import { endingCheckpoint, nodeOf } from '../kinds/workflow/state.ts';
import { workflowLines } from './workflow-log.ts';

/** A line of `run.jsonl`. */
export interface RunEvent {
  ts: string;
  runId: string;
  type: string;
  stageId?: string;
  nodeId?: string;
  status?: 'done' | 'failed' | 'skipped';
  reason?: string;
  detail?: Record<string, unknown>;
}

export type Line = Omit<RunEvent, 'ts' | 'runId'>;

export function countsOf(run: Run): { done: number; failed: number; skipped: number } {
  const count = (...phases: Phase[]) => declaredTasks(run).filter(({ phase }) => phases.includes(phase)).length;
  return { done: count('done'), failed: count('failed'), skipped: count('skipped', 'cancelled') };
}

/** A gate or a checkpoint stops a workflow until it is answered, so the log also says that the run has finished there. */
function questionLines(run: Run, { id, subject, summary: reason }: EventOf<'approval.opened'>): Line[] {
  const stageId = subject.kind === 'gate' ? subject.stageId : undefined;
  const nodeId = subject.kind === 'checkpoint' ? subject.taskId : undefined;
  const pending: Line = {
    type: 'gate_pending',
    stageId,
    nodeId,
    reason,
    detail: { approveWith: `flightdeck approve ${id}` },
  };
  if (!stageId && !nodeId) return [pending];
  const cause = stageId ? { stoppedAtGate: stageId } : { stoppedBy: 'checkpoint' };
  return [pending, { type: 'run_finish', detail: { ...countsOf(run), ...cause } }];
}

function closedLine({ taskId: nodeId, as, reason }: EventOf<'task.closed'>): Line {
  if (as === 'failed') return { type: 'node_fail', nodeId, status: 'failed', reason };
  return { type: 'node_skip', nodeId, status: 'skipped', reason };
}

function linesOf(run: Run, event: Entry): Line[] {
  const task = 'taskId' in event && event.taskId !== undefined ? run.tasks.get(event.taskId) : undefined;
  const nodeId = task?.id;
  switch (event.type) {
    case 'run.created':
    case 'run.resumed':
      return [
        {
          type: 'run_start',
          detail: { name: run.goal, kind: run.kind.name, resume: event.type === 'run.resumed' || undefined },
        },
      ];
    case 'task.started':
      return [{ type: 'node_start', nodeId, detail: { agentId: event.agentId, attempt: task && attemptNumber(task) } }];
    case 'task.returned':
      return [
        {
          type: 'node_repair',
          nodeId,
          reason: describeFeedback(event.feedback),
          detail: { attempt: task && attemptNumber(task) },
        },
      ];
    case 'review.submitted': {
      const { verdict, feedback, ...rest } = event.review;
      return [{ type: 'judge', nodeId, detail: { verdict, reason: feedback, pass: verdict === 'approve', ...rest } }];
    }
    case 'directive.given': {
      const { taskId, reason, ...detail } = event.directive;
      return [{ type: 'directive', nodeId: taskId, reason, detail }];
    }
    case 'task.landed':
      return [{ type: 'node_finish', nodeId, status: 'done', detail: { commit: event.commit } }];
    case 'task.closed':
      return [closedLine(event)];
    case 'approval.opened':
      return questionLines(run, event);
    case 'run.stopped':
      return [{ type: 'run_finish', reason: event.reason, detail: { ...countsOf(run), stoppedBy: 'operator' } }];
    case 'run.finished': {
      const detail = { ...countsOf(run), stoppedBy: endingCheckpoint(run) && 'checkpoint' };
      return [{ type: 'run_finish', status: event.as, reason: event.reason, detail }];
    }
    default:
      return [];
  }
}

/** The lines of `run.jsonl` for an event that has just been applied. */
export const logLinesOf = (run: Run, entry: Entry): RunEvent[] =>
  (workflowLines(run, entry) ?? linesOf(run, entry)).map((line) => ({
    ts: new Date(entry.at).toISOString(),
    runId: run.id,
    ...line,
    stageId: line.stageId ?? run.workflow?.nodes.get(line.nodeId ?? '')?.stage.id,
  }));

/** The stage in which a gate or a checkpoint waits for a person. */
export function pausedAt(run: Run): string | undefined {
  const [checkpoint] = approvalsOfKind(run, 'checkpoint');
  return checkpoint ? nodeOf(run, checkpoint.taskId).stage.id : approvalsOfKind(run, 'gate')[0]?.stageId;
}
