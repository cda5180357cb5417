import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer, Approval } from '../core/approvals/approval.ts';
import type { Run } from '../core/state.ts';
import { clip } from '../core/text.ts';
import { modelOf, runnerOf } from '../core/workflow/cast.ts';
import { type Check, JUDGE, nodeOf, workflowOf } from '../core/workflow/workflow.ts';
import type { FlowHooks } from '../engine/flow.ts';
import type { Answerer } from '../host/function-host.ts';
import type { CheckResult, Question, RunOptions } from './types.ts';

// Fits the caller's functions to the engine.

const REPORT_CHARS = 12_000;

export const answererOf =
  (run: () => Run, { generate, judgeGenerate = generate, defaultModel }: RunOptions): Answerer =>
  async ({ text: prompt, instructions: system, meta: { taskId: nodeId = '', role, attempt = 1 }, signal }) => {
    const { spec } = nodeOf(run(), nodeId);
    const reply = await (role === JUDGE ? judgeGenerate : generate)({
      ...{ system, prompt, nodeId, attempt, signal },
      model: modelOf(workflowOf(run()), spec, role) ?? defaultModel,
      maxOutputTokens: spec.effortHint === 'high' ? 96_000 : 64_000,
      role: role === JUDGE ? 'judge' : spec.checkpoint ? 'checkpoint' : 'writer',
      runner: runnerOf(spec, role),
    });
    if (typeof reply?.text !== 'string') throw new Error('generate must give { text }, with a string.');
    return { text: reply.text, maxTokens: reply.finishReason === 'length' };
  };

const checkOf = ({ ok, report, reason }: CheckResult = { ok: true }): Check => ({
  ok: Boolean(ok),
  report: clip(String(report ?? reason ?? ''), REPORT_CHARS),
  fatal: !ok && reason === 'gate-unavailable',
});

export const hooksOf = (runId: string, runDir: string, options: RunOptions): FlowHooks => ({
  admit: async ({ spec, stage }) => void (await options.admit?.({ stageId: stage.id, nodeId: spec.id })),
  async node({ spec, stage, task, drafts }, signal) {
    const where = { runId, runDir, stageId: stage.id, nodeId: spec.id, outputPath: spec.contract.outputPath };
    const context = { ...where, text: drafts.at(-1)?.text ?? '', attempt: task.attempt, signal };
    if (stage.gateScope === 'unit') return checkOf(await options.verifyUnitWrite?.(context));
    const written = checkOf(await options.verifyWrite?.(context));
    const tested = written.ok ? await options.verifyTests?.(context) : undefined;
    return tested && tested.ran !== false ? { ...checkOf(tested), testsOk: Boolean(tested.ok) } : written;
  },
  stage: async (stageId, signal) => checkOf(await options.verifyStageBarrier?.({ runId, runDir, stageId, signal })),
});

function questionOf(run: Run, { subject, summary }: Approval): Question | undefined {
  if (subject.kind === 'gate') return { kind: 'gate', stageId: subject.stageId, summary };
  if (subject.kind !== 'checkpoint' && subject.kind !== 'review') return undefined;
  return { kind: subject.kind, stageId: nodeOf(run, subject.taskId).stage.id, nodeId: subject.taskId, summary };
}

/** A gate also opens to a file `GATE-<stage>.approved` in the run's folder. */
export async function answerFor(run: Run, runDir: string, options: RunOptions, approval: Approval) {
  const question = questionOf(run, approval);
  if (!question) return undefined;
  if (question.kind === 'gate' && existsSync(join(runDir, `GATE-${question.stageId}.approved`)))
    return { approved: true };
  const said = await options.approve?.(question);
  return (typeof said === 'boolean' ? { approved: said } : said) satisfies Answer | undefined;
}
