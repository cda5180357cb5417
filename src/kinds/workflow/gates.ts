import { listed, oneLine } from '../../core/base/text.ts';
import { nothingWaits } from '../../core/commands/answers.ts';
import { command, line, prose, refuse } from '../../core/commands/command.ts';
import type { Event } from '../../core/events/event.ts';
import { cancelTurns, warnedUnread } from '../../core/rules/inbox.ts';
import { endRun } from '../../core/rules/lifecycle.ts';
import type { Answer } from '../../core/state/approval.ts';
import { type Run, tasksOf } from '../../core/state/run.ts';
import { isClosed } from '../../core/state/task.ts';
import { asksModel, type PlanStage } from '../../plans/workflow-schema.ts';
import { nextToBePrompted, passOnNote } from './messages.ts';
import { refuseWithoutInputs } from './skipping.ts';
import { DROPPED, firstUnfinishedStage, nodesOf, type WorkflowNode, workflowOf } from './state.ts';

function stagesBefore(run: Run, stageId: string): PlanStage[] {
  const { stages } = workflowOf(run).plan;
  return stages.slice(
    0,
    stages.findIndex(({ id }) => id === stageId),
  );
}

const hasRun = ({ task }: WorkflowNode) => task.phase === 'done' || task.phase === 'failed';

/**
 * The stages that `redo` runs again: the last one before the gate in which an agent wrote, and any after it, which only
 * join or judge its results.
 */
export function stagesToRedo(run: Run, gateId: string): PlanStage[] {
  const earlier = stagesBefore(run, gateId);
  const first = earlier.findLastIndex((stage) =>
    nodesOf(run, stage).some((node) => node.spec.kind === 'agent' && hasRun(node)),
  );
  return first < 0 ? [] : earlier.slice(first);
}

/** The reason is kept for whichever nodes work next: earlier ones that are retried, and those behind the gate. */
function rejectGate(run: Run, stageId: string, reason: string | undefined): Event[] {
  const earlier = stagesBefore(run, stageId).flatMap((stage) => nodesOf(run, stage));
  const to = [...earlier, ...nextToBePrompted(run)].map(({ spec }) => spec.id);
  return [
    ...(reason ? [{ type: 'gate.rejected', stageId, reason, to } as const] : []),
    ...tasksOf(run)
      .filter((task) => !isClosed(task))
      .flatMap((task): Event[] => [
        ...cancelTurns(run, task),
        { type: 'task.closed', taskId: task.id, as: 'cancelled', reason: DROPPED.gate(stageId) },
      ]),
    ...endRun(run, 'failed', `The gate of ${stageId} was rejected${reason ? `: ${oneLine(reason, 1000)}` : '.'}`),
  ];
}

/** Tells the user of each reason for a rejected gate that no node has read, once a retried run has no stage left. */
export function reportUnreadReasons(run: Run): Event[] {
  const { unreadReasons } = workflowOf(run);
  if (unreadReasons.length === 0 || firstUnfinishedStage(run)) return [];
  return unreadReasons.map(({ reason: text, to: [taskId = ''] }) =>
    warnedUnread(`No node that ran has read why you rejected the gate: ${oneLine(text, 300)}`, {
      missed: { taskId, text },
    }),
  );
}

/** Approval opens the gate and sends its note to the nodes behind it. Rejection fails the run, until it is retried. */
export const answerGate = (run: Run, stageId: string, { approved, reason }: Answer): Event[] =>
  approved ? [{ type: 'gate.opened', stageId }, ...passOnNote(run, reason)] : rejectGate(run, stageId, reason);

export const redo = command({
  name: 'redo',
  description:
    "At a workflow's gate, has the stage before it done again with this reason. Then the gate is asked again.",
  who: 'user',
  fields: { id: line, reason: prose.trim().min(1) },
  decide({ id, reason }, { run, by }) {
    const subject = run.approvals.get(id)?.subject;
    if (!subject) refuse(nothingWaits(id));
    if (subject.kind !== 'gate') refuse(`${id} is no gate. Approve or reject it.`);
    const nodes = stagesToRedo(run, subject.stageId).flatMap((stage) => nodesOf(run, stage).filter(hasRun));
    if (nodes.length === 0)
      refuse('No agent has written anything before this gate. Approve it with a note, or reject it.');
    refuseWithoutInputs(run, nodes);
    const retried = nodes.map(
      ({ spec }): Event => ({
        type: 'task.retried',
        taskId: spec.id,
        instructions: asksModel(spec) ? { by, text: reason } : undefined,
      }),
    );
    return {
      text: `${listed(
        nodes.map(({ spec }) => spec.id),
        30,
      )} will be done again, and then the gate is asked again.`,
      events: [{ type: 'approval.closed', id, answer: 'rejected', reason }, ...retried],
    };
  },
});
