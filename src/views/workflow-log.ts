import { listed } from '../core/base/text.ts';
import type { Entry, EventOf } from '../core/events/event.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import type { Run } from '../core/state/run.ts';
import { modelOf } from '../kinds/workflow/agents.ts';
import { charsIn, consumedBy, incompleteInputs, inputsOf } from '../kinds/workflow/inputs.ts';
import {
  artifactOf,
  isDisputed,
  nodeOfWriter,
  nodesOf,
  repairsOf,
  type Workflow,
  type WorkflowNode,
  WRITER,
  workflowOf,
} from '../kinds/workflow/state.ts';
import type { Line } from './run-log.ts';

const bytesOf = (node: WorkflowNode) => new TextEncoder().encode(artifactOf(node)?.text).length;

const runStart = ({ plan, hash, meta }: Workflow, resume?: true): Line => ({
  type: 'run_start',
  detail: { ...meta, name: plan.name, kind: 'workflow', stages: plan.stages.length, planHash: hash, resume },
});

function nodeStartLines(run: Run, node: WorkflowNode): Line[] {
  const { kind, agent, consumes } = node.spec;
  const inputs = inputsOf(run, node);
  const lost = consumedBy(run, node).flatMap(({ task }) => (task.phase === 'done' ? [] : task.id));
  const detail = {
    kind,
    model: modelOf(workflowOf(run), node.spec, WRITER),
    runner: agent.runner,
    consumes,
    packChars: charsIn(inputs.consumed),
    sharedChars: charsIn(inputs.shared),
    injectedChars: charsIn(inputs.injected),
    degradedPack: incompleteInputs(inputs).length > 0,
  };
  return [{ type: 'node_start', detail }, ...(lost.length > 0 ? [retryLine(`it runs without ${listed(lost)}`)] : [])];
}

const retryLine = (reason: string): Line => ({ type: 'node_retry', reason, detail: { reason } });

/** The reply of a writer is the last step of its turn. Providers report tokens only for a whole turn. */
function lastStepLines(run: Run, { agentId, end }: EventOf<'turn.ended'>): Line[] {
  const node = nodeOfWriter(run, agentId);
  if (!node || end.reason !== 'finished') return [];
  const { steps: index, tokens } = node.turn;
  const detail = { index, tools: [], tokens: tokens || undefined, finishReason: end.maxTokens ? 'length' : 'stop' };
  return [{ type: 'node_step', nodeId: node.spec.id, detail }];
}

function nodeFinishLine(node: WorkflowNode): Line {
  const { schema, judge } = node.spec.contract;
  const judged = node.spec.kind === 'agent' && judge;
  const detail = {
    bytes: bytesOf(node),
    repairs: repairsOf(node),
    committed: true,
    contractValid: schema === undefined || node.spec.checkpoint ? undefined : true,
    verified: judged ? !isDisputed(node) : undefined,
    judgeDisputed: isDisputed(node) || undefined,
  };
  return { type: 'node_finish', status: 'done', detail };
}

function nodeLines(run: Run, event: Entry, node: WorkflowNode): Line[] | undefined {
  const attempt = attemptNumber(node.task);
  switch (event.type) {
    case 'node.packed':
      return nodeStartLines(run, node);
    case 'node.stepped':
      return [{ type: 'node_step', detail: { index: node.turn.steps - 1, tools: [event.tool] } }];
    case 'node.restarted':
      return [retryLine('the user sent a message after its last prompt')];
    case 'task.started':
      return [];
    case 'task.returned':
      return event.feedback.kind === 'contract' ? [retryLine(event.feedback.errors.join('; '))] : undefined;
    case 'node.checked':
      return [{ type: 'run_tests', detail: { path: node.spec.contract.outputPath, passed: event.check.ok, attempt } }];
    case 'review.submitted': {
      const pass = event.review.verdict === 'approve';
      const { rubric, threshold } = node.spec.contract.judge ?? {};
      const verdict = pass ? 'ACCEPT' : 'RETURN';
      return [{ type: 'judge', detail: { rubric, verdict, reason: event.review.feedback, pass, threshold, attempt } }];
    }
    case 'checkpoint.decided':
      return [{ type: 'checkpoint', detail: { mode: node.spec.checkpoint?.mode, ...event.ruling, attempt } }];
    case 'task.landed':
      return [nodeFinishLine(node)];
    case 'task.closed':
      if (event.feedback?.kind !== 'contract') return undefined;
      return [{ type: 'node_schema_fail', status: 'failed', reason: event.reason }];
    default:
      return undefined;
  }
}

/** The lines of `run.jsonl` that only a workflow has. It returns undefined where the usual lines apply. */
export function workflowLines(run: Run, event: Entry): Line[] | undefined {
  const { workflow } = run;
  if (!workflow) return run.kind.name === 'workflow' ? [] : undefined;
  const node = 'taskId' in event ? workflow.nodes.get(event.taskId ?? '') : undefined;
  if (node) return nodeLines(run, event, node)?.map((line) => ({ nodeId: node.spec.id, ...line }));
  const control = (op: string, more: object, stageId?: string): Line[] => [
    { type: 'control', stageId, detail: { op, principal: 'user', ...more, applied: true } },
  ];
  switch (event.type) {
    case 'workflow.opened':
      return [runStart(workflow)];
    case 'run.resumed': {
      const cached = nodesOf(run).filter(({ task }) => task.phase === 'done');
      const line = (done: WorkflowNode): Line => ({
        type: 'node_cached',
        nodeId: done.spec.id,
        status: 'done',
        detail: { bytes: bytesOf(done), committed: true },
      });
      return [runStart(workflow, true), ...cached.map(line)];
    }
    case 'turn.ended':
      return lastStepLines(run, event);
    case 'stage.started': {
      const { title, barrier, nodes } = workflow.plan.stages.find(({ id }) => id === event.stageId) ?? {};
      return [{ type: 'stage_start', stageId: event.stageId, detail: { title, barrier, nodes: nodes?.length } }];
    }
    case 'stage.checked':
      return event.check.ok ? [{ type: 'node_finish', stageId: event.stageId, status: 'done' }] : [];
    case 'gate.opened':
      return control('approve', {}, event.stageId);
    case 'message.posted':
      return control('message', { text: event.text });
    default:
      return undefined;
  }
}
