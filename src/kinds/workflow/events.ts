import { z } from 'zod';
import { replySchema } from '../../core/base/outcomes.ts';
import { defineEvent } from '../../core/events/define.ts';
import { moveTask } from '../../core/events/tasks.ts';
import { attemptNumber, currentAttempt, newAttempt } from '../../core/state/attempt.ts';
import { agentOf, taskOf } from '../../core/state/run.ts';
import {
  agentIdOf,
  checkpointDecisionSchema,
  checkSchema,
  injectedSchema,
  JUDGE,
  nodeOf,
  type WorkflowNode,
  WRITER,
  workflowOf,
  workflowSchema,
} from './state.ts';

const taskId = z.string();
const stageId = z.string();

export const workflowEvents = {
  /** Records the plan. Each of its nodes has already been declared as a task. */
  'workflow.opened': defineEvent(workflowSchema.shape, (run, event) => {
    const { plan, hash, file, root, models, hooks, meta } = event;
    const nodes = plan.stages.flatMap((stage) =>
      stage.nodes.map((spec): [string, WorkflowNode] => [
        spec.id,
        {
          spec,
          stage,
          task: taskOf(run, spec.id),
          drafts: [],
          discardedDrafts: 0,
          userWords: [],
          turn: { steps: 0, tokens: 0 },
        },
      ]),
    );
    const definition = { plan, hash, file, root, models, hooks, meta };
    const agentNodes = nodes.flatMap(([id, node]) =>
      [WRITER, JUDGE].map((role) => [agentIdOf(node, role), id] as const),
    );
    const nodesByStage = plan.stages.map(
      ({ id }) => [id, nodes.flatMap(([, node]) => (node.stage.id === id ? node : []))] as const,
    );
    const index = { nodes: new Map(nodes), nodesByStage: new Map(nodesByStage), nodeIdByAgent: new Map(agentNodes) };
    run.workflow = { ...definition, ...index, openedGates: new Set(), checked: new Set(), unreadReasons: [] };
  }),

  /** The program that resumed the workflow has passed different options. */
  'workflow.configured': defineEvent(
    workflowSchema.pick({ root: true, models: true, hooks: true, meta: true }).shape,
    (run, event) => {
      const { root, models, hooks, meta } = event;
      Object.assign(workflowOf(run), { root, models, hooks, meta });
    },
  ),

  /** A person has allowed the stage to start. */
  'gate.opened': defineEvent({ stageId }, (run, event) => void workflowOf(run).openedGates.add(event.stageId)),

  /** A person has refused to let the stage start. Their `reason` is for the nodes in `to`, when those next run. */
  'gate.rejected': defineEvent({ stageId, reason: z.string(), to: z.array(taskId) }, (run, event) => {
    const text = `I rejected the gate before the stage ${event.stageId}, for this reason:\n${event.reason}`;
    for (const id of event.to) nodeOf(run, id).userWords.push({ text });
    workflowOf(run).unreadReasons.push({ reason: event.reason, to: event.to });
  }),

  'stage.started': defineEvent({ stageId }, (run, event) => {
    workflowOf(run).stage = event.stageId;
  }),

  'stage.checked': defineEvent({ stageId, check: checkSchema }, (run, event) => {
    workflowOf(run).checked.add(event.stageId);
  }),

  /** The node is being skipped because an input is missing. */
  'node.bypassed': defineEvent({ taskId }, (run, event) => {
    nodeOf(run, event.taskId).bypassed = true;
  }),

  /** The node now counts towards the limit of nodes that run at once. */
  'node.admitted': defineEvent({ taskId }, (run, event) => {
    nodeOf(run, event.taskId).admittedAt = event.at;
  }),

  /** The files for the node's prompt have been read. Their text is recorded, so later edits don't affect it. */
  'node.packed': defineEvent({ taskId, files: z.array(injectedSchema) }, (run, event) => {
    nodeOf(run, event.taskId).files = event.files;
  }),

  /** The node has produced a text. `errors` are the ways in which it breaks the node's contract. */
  'node.drafted': defineEvent({ taskId, ...replySchema.shape }, (run, { taskId, text, errors, at }) => {
    const task = moveTask(run, taskId, 'review', at);
    task.starts ||= 1;
    currentAttempt(task).reviews.push({ verdicts: new Map() });
    nodeOf(run, taskId).drafts.push({ attempt: attemptNumber(task), text, errors });
  }),

  /** The node's writer has called a tool of this kind. */
  'node.stepped': defineEvent({ taskId, tool: z.string() }, (run, event) => {
    nodeOf(run, event.taskId).turn.steps++;
  }),

  /** The node is written again, because the user said something after its last prompt. That uses none of its repairs. */
  'node.restarted': defineEvent({ taskId }, (run, { taskId, at }) => {
    moveTask(run, taskId, 'open', at).attempts.push(newAttempt('reopened'));
    const node = nodeOf(run, taskId);
    node.discardedDrafts = node.drafts.length;
  }),

  /** The node was paused while its latest draft was checked or judged, and goes on with that draft. */
  'node.continued': defineEvent({ taskId }, (run, { taskId, at }) => void moveTask(run, taskId, 'review', at)),

  'node.checked': defineEvent({ taskId, check: checkSchema }, (run, { taskId, check }) => {
    Object.assign(nodeOf(run, taskId).drafts.at(-1) ?? {}, { check });
  }),

  /** A checkpoint has decided, and `ruling` is its decision. A record of it becomes the node's output. */
  'checkpoint.decided': defineEvent({ taskId, ruling: checkpointDecisionSchema }, (run, { taskId, ruling, at }) => {
    const node = Object.assign(nodeOf(run, taskId), { ruling });
    const attempt = attemptNumber(node.task);
    const ts = new Date(at).toISOString();
    const record = { kind: 'checkpoint', mode: node.spec.checkpoint?.mode, ...ruling, attempt, ts };
    node.task.starts ||= 1;
    node.drafts.push({ attempt, text: JSON.stringify(record, null, 2), errors: [] });
  }),

  /** The agent's next prompt opens a new session with no history. */
  'agent.reset': defineEvent({ agentId: z.string() }, (run, event) => {
    const agent = Object.assign(agentOf(run, event.agentId), { ended: undefined, session: undefined, notBefore: 0 });
    if (agent.process !== 'down') agent.process = 'stopping';
  }),
};

declare module '../../core/events/event.ts' {
  interface EventTables {
    workflow: EventsIn<typeof workflowEvents>;
  }
}
