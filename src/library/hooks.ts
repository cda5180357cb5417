import { clip } from '../core/base/text.ts';
import { attemptNumber } from '../core/state/attempt.ts';
import type { Run } from '../core/state/run.ts';
import type { AgentFunction } from '../host/function-host.ts';
import { modelOf, runnerOf } from '../kinds/workflow/agents.ts';
import type { WorkflowHooks } from '../kinds/workflow/runtime/hooks.ts';
import { type Check, JUDGE, nodeOf, workflowOf } from '../kinds/workflow/state.ts';
import type { CheckResult, Generate, RunOptions } from './types.ts';

// Adapts the functions in the caller's options to the engine's interfaces.

const MAX_REPORT_CHARS = 12_000;

export const agentFunctionOf =
  (run: () => Run, { generate, judgeGenerate, executors, defaultModel }: RunOptions): AgentFunction =>
  async ({ text: prompt, instructions: system, meta: { taskId: nodeId = '', role, attempt = 1 }, signal }) => {
    const { spec } = nodeOf(run(), nodeId);
    const runner = runnerOf(spec, role);
    const executor = executors?.[runner];
    const write: Generate = executor ? (request) => executor.run(request) : generate;
    const judge = spec.contract.judge?.runner && executor ? write : (judgeGenerate ?? write);
    const authorRole = spec.checkpoint ? 'checkpoint' : 'writer';
    const reply = await (role === JUDGE ? judge : write)({
      system, prompt, nodeId, attempt, runner, signal,
      model: modelOf(workflowOf(run()), spec, role) ?? defaultModel,
      maxOutputTokens: spec.effortHint === 'high' ? 96_000 : 64_000,
      role: role === JUDGE ? 'judge' : authorRole,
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
