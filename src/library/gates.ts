import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../core/base/errors.ts';
import type { Answer, Approval } from '../core/state/approval.ts';
import type { Run } from '../core/state/run.ts';
import { nodeOf } from '../kinds/workflow/state.ts';
import type { Question, RunOptions } from './types.ts';

// A person answers a library run's questions through the `approve` option, or with GATE-* files in its folder.

const hasGateFile = (runDir: string, name: string) => existsSync(join(runDir, `GATE-${name}`));

export function assertPreapproved(runDir: string): void {
  if (hasGateFile(runDir, 'preapprove.rejected'))
    throw new InputError(`The run was rejected: ${runDir} holds GATE-preapprove.rejected.`);
  if (hasGateFile(runDir, 'preapprove.pending') && !hasGateFile(runDir, 'preapprove.approved'))
    throw new InputError(`The run awaits approval. Put a file GATE-preapprove.approved in ${runDir}.`);
}

function questionOf(run: Run, { subject, summary }: Approval): Question | undefined {
  if (subject.kind === 'gate') return { kind: 'gate', stageId: subject.stageId, summary };
  if (subject.kind !== 'checkpoint' && subject.kind !== 'review') return undefined;
  return { kind: subject.kind, stageId: nodeOf(run, subject.taskId).stage.id, nodeId: subject.taskId, summary };
}

async function waitForGateFile(runDir: string, stageId: string, options: RunOptions): Promise<boolean> {
  const { humanGateWaitMs = 0, humanGatePollMs = 50, signal } = options;
  const deadline = Date.now() + humanGateWaitMs;
  while (!hasGateFile(runDir, `${stageId}.approved`)) {
    const left = deadline - Date.now();
    if (left <= 0 || signal?.aborted) return false;
    await sleep(Math.min(left, humanGatePollMs), undefined, { signal }).catch(() => {});
  }
  return true;
}

/** Asks the `approve` option. A gate is also approved by a file `GATE-<stage>.approved` in the run's folder. */
export async function answerFor(
  run: Run,
  runDir: string,
  options: RunOptions,
  approval: Approval,
): Promise<Answer | { redo: string } | undefined> {
  const question = questionOf(run, approval);
  if (!question) return undefined;
  const isGate = question.kind === 'gate';
  if (isGate && hasGateFile(runDir, `${question.stageId}.approved`)) return { approved: true };
  const answer = await options.approve?.(question);
  if (typeof answer === 'boolean') return { approved: answer };
  if (answer) return answer;
  return isGate && (await waitForGateFile(runDir, question.stageId, options)) ? { approved: true } : undefined;
}
