import { clip } from '../core/base/text.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import type { Run } from '../core/state/run.ts';
import type { AgentFunction } from '../host/function-host.ts';
import { modelOf, runnerOf } from '../kinds/workflow/agents.ts';
import type { WorkflowHooks } from '../kinds/workflow/runtime/hooks.ts';
import { type Check, JUDGE, nodeOf, workflowOf } from '../kinds/workflow/state.ts';
import type { PlanNode } from '../plans/workflow-schema.ts';
import type { CheckResult, Generate, GenerateRequest, RunOptions } from './types.ts';

// Adapts the functions in the caller's options to the engine's interfaces.

const MAX_REPORT_CHARS = 12_000;

/** The executor of the runner, or else `generate`. A judge prefers `judgeGenerate`, unless it names that runner itself. */
function generatorFor(spec: PlanNode, role: string, { generate, judgeGenerate, executors }: RunOptions): Generate {
  const executor = executors?.[runnerOf(spec, role)];
  const usual: Generate = executor ? (request) => executor.run(request) : generate;
  if (role !== JUDGE || (executor && spec.contract.judge?.runner)) return usual;
  return judgeGenerate ?? usual;
}

function publicRole(spec: PlanNode, role: string): GenerateRequest['role'] {
  if (role === JUDGE) return 'judge';
  return spec.checkpoint ? 'checkpoint' : 'writer';
}

export const agentFunctionOf =
  (run: () => Run, options: RunOptions): AgentFunction =>
  async ({ text: prompt, instructions: system, meta: { taskId: nodeId = '', role, attempt = 1 }, signal }) => {
    const { spec } = nodeOf(run(), nodeId);
    const generate = generatorFor(spec, role, options);
    const reply = await generate({
      system,
      prompt,
      nodeId,
      attempt,
      signal,
      runner: runnerOf(spec, role),
      model: modelOf(workflowOf(run()), spec, role) ?? options.defaultModel,
      maxOutputTokens: spec.effortHint === 'high' ? 96_000 : 64_000,
      role: publicRole(spec, role),
    });
    if (typeof reply?.text !== 'string') throw new Error('generate must give { text }, with a string.');
    return { text: reply.text, maxTokens: reply.finishReason === 'length' };
  };

function checkOf(result: CheckResult | undefined): Check {
  const { ok, report, reason }: CheckResult = result ?? { ok: true };
  return {
    ok: Boolean(ok),
    report: clip(String(report ?? reason ?? ''), MAX_REPORT_CHARS),
    fatal: !ok && reason === 'gate-unavailable',
  };
}

/** Whether a hook for `gateScope: "unit"` is given. If none is, such stages get the usual checks. */
export const checksUnits = (options: RunOptions): boolean =>
  Boolean(options.verifyUnitWrite ?? options.verifyStageBarrier);

export const hooksOf = (runId: string, runDir: string, options: RunOptions): WorkflowHooks => ({
  admit: async ({ spec, stage }) => void (await options.admit?.({ stageId: stage.id, nodeId: spec.id })),
  async node({ spec, stage, task, drafts }, signal) {
    const where = { runId, runDir, stageId: stage.id, nodeId: spec.id, outputPath: spec.contract.outputPath };
    const context = { ...where, text: drafts.at(-1)?.text ?? '', attempt: attemptNumber(task), signal };
    if (stage.gateScope === 'unit' && checksUnits(options)) return checkOf(await options.verifyUnitWrite?.(context));
    const written = checkOf(await options.verifyWrite?.(context));
    const tested = written.ok ? await options.verifyTests?.(context) : undefined;
    return tested && tested.ran !== false ? { ...checkOf(tested), testsOk: Boolean(tested.ok) } : written;
  },
  stage: async (stageId, signal) => checkOf(await options.verifyStageBarrier?.({ runId, runDir, stageId, signal })),
});
