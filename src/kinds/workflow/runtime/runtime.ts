import { existsSync, readFileSync } from 'node:fs';
import { InputError } from '../../../core/base/errors.ts';
import type { Run } from '../../../core/state/run.ts';
import { draftPath } from '../../../plans/output-path.ts';
import { hashOfPlan } from '../../../plans/source.ts';
import { CONCAT } from '../../../plans/workflow-schema.ts';
import type { KindRuntime, Performers, RuntimeContext, TaskOutput } from '../../runtime.ts';
import type { WorkflowEffects } from '../effects.ts';
import { concatenate } from '../inputs.ts';
import type { Check, WorkflowNode } from '../state.ts';
import { artifactOf, JUDGE, nodeOf, nodeOfAgent, nodesOf, workflowOf } from '../state.ts';
import { readNodeFiles } from './injected-files.ts';
import { checkAgainstContract, replyOf } from './replies.ts';

const PASSED: Check = { ok: true, report: '' };

/** A caller's hook may ignore its signal. It must not keep the run from stopping, so it is not waited for after an abort. */
function untilAborted<Value>(hook: Promise<Value> | undefined, signal: AbortSignal): Promise<Value | undefined> {
  const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
  return Promise.race([hook, aborted]);
}

const performers: Performers<RuntimeContext, keyof WorkflowEffects> = {
  async 'read-files'({ run, signal, workflowHooks }, { nodeId }) {
    const node = nodeOf(run, nodeId);
    await untilAborted(workflowHooks?.admit(node), signal);
    return readNodeFiles(run, node);
  },
  async compute({ run }, { nodeId }) {
    const node = nodeOf(run, nodeId);
    const id = node.spec.compute?.id;
    if (id !== CONCAT) throw new Error(`Flightdeck does not run ${id}. Fetch the data first, and inject its file`);
    const text = concatenate(run, node);
    if (text === '') throw new Error('it has no input to join');
    return checkAgainstContract(node, text);
  },
  async 'check-node'({ run, signal, workflowHooks }, { nodeId }) {
    return (await untilAborted(workflowHooks?.node(nodeOf(run, nodeId), signal), signal)) ?? PASSED;
  },
  async 'check-stage'({ signal, workflowHooks }, { stageId }) {
    return (await untilAborted(workflowHooks?.stage(stageId, signal), signal)) ?? PASSED;
  },
};

/** Throws if the plan's file has changed since the run began. A file that is gone is fine, since the run has a copy. */
async function assertPlanUnchanged(run: Run): Promise<void> {
  const { file, hash } = workflowOf(run);
  if (file === undefined || !existsSync(file)) return;
  const { parsePlan } = await import('../../../plans/workflow.ts');
  const parsed = parsePlan(new TextDecoder().decode(readFileSync(file)));
  if (parsed.ok && (await hashOfPlan(parsed.plan)) === hash) return;
  throw new InputError(
    `The plan in ${file} has changed since run ${run.id} started. Undo the change (plan.json in the run's folder is the plan as it was), or start a new run.`,
  );
}

function outputOfNode(node: WorkflowNode): TaskOutput {
  const artifact = artifactOf(node);
  const others = node.drafts.filter((draft) => draft !== artifact);
  return {
    result: artifact && { path: node.spec.contract.outputPath, text: artifact.text },
    drafts: others.map(({ attempt, text }) => ({ path: draftPath(node.spec.id, attempt), text })),
  };
}

export const workflowRuntime: KindRuntime = {
  performers,
  assertResumable: assertPlanUnchanged,
  agentFolder: (run, agentId) => nodeOfAgent(run, agentId).spec.agent.cwd,
  readReply: replyOf,

  outputs(run, entry) {
    if (!entry) return nodesOf(run).map(outputOfNode);
    const addsDraft = entry.type === 'node.drafted' || entry.type === 'checkpoint.decided';
    return addsDraft ? [outputOfNode(nodeOf(run, entry.taskId))] : [];
  },

  /** A simulated judge accepts, a checkpoint goes on, and a writer meets its schema. */
  async simulateTurn(run, agent, _call, text) {
    const { checkpoint, contract } = nodeOfAgent(run, agent.id).spec;
    if (agent.role === JUDGE) return 'VERDICT: ACCEPT';
    if (checkpoint) return `DECISION: continue\n${text}`;
    if (contract.schema === undefined) return text;
    const { sampleOf } = await import('../../../plans/sample.ts');
    return JSON.stringify(sampleOf(contract.schema));
  },
};
