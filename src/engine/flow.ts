import { closeSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { runInNewContext } from 'node:vm';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { TurnEnd } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import type { Agent } from '../core/state/agent.ts';
import type { Run } from '../core/state/run.ts';
import { resolveSymlinks } from '../host/symlinks.ts';
import type { FlowEffect, FlowResult } from '../kinds/workflow/effects.ts';
import { BUDGET, concatenate } from '../kinds/workflow/inputs.ts';
import type { Check, Injected, Reply, WorkflowNode } from '../kinds/workflow/state.ts';
import { JUDGE, nodeOf, nodeOfAgent, workflowOf } from '../kinds/workflow/state.ts';
import { examine } from '../plans/artifact.ts';
import { CONCAT, type PlanNode } from '../plans/workflow-schema.ts';
import { ARTIFACT_CHARS } from './last-reply.ts';
import type { Services } from './services.ts';

const VALIDATION_MS = 5000;
const MOST_ERRORS = 30;

export interface FlowHooks {
  /** Awaited before a node starts. */
  admit(node: WorkflowNode): Promise<void>;
  node(node: WorkflowNode, signal: AbortSignal): Promise<Check>;
  stage(stageId: string, signal: AbortSignal): Promise<Check>;
}

/** A folder that need not be a repository. */
export function plainProject(dir: string): Project {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`The folder ${dir} does not exist. Name another with --project.`);
  return { root: realpathSync(dir), subdir: '', gitDir: '' };
}

function inside(root: string, path: string): string {
  const real = resolveSymlinks(resolve(root, path));
  if (join(real, sep).startsWith(join(root, sep))) return real;
  throw new Error(`${path} leads outside ${root}`);
}

/** One character more than its share, so that a cut can be told. */
function startOf(file: string, chars: number): string {
  const bytes = Buffer.alloc(Math.min(statSync(file).size, (chars + 2) * 4));
  const handle = openSync(file, 'r');
  try {
    return new TextDecoder().decode(bytes.subarray(0, readSync(handle, bytes))).slice(0, chars + 1);
  } finally {
    closeSync(handle);
  }
}

function readInjected(root: string | undefined, entries: PlanNode['inject'], shared: boolean): Injected[] {
  const share = Math.floor((shared ? BUDGET.shared : BUDGET.injected) / entries.length);
  return entries.map((entry) => {
    const { path, optional } = typeof entry === 'string' ? { path: entry, optional: false } : entry;
    const file = root && inside(root, path);
    if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) {
      if (optional || path.startsWith('nodes/')) return { path, shared };
      throw new Error(`the file ${path} is missing${root ? ` from ${root}` : ', as there is no sandboxRoot'}`);
    }
    const text = startOf(file, share);
    if (text.includes('\0')) throw new Error(`the file ${path} is not UTF-8 text`);
    return { path, shared, text };
  });
}

function gather(run: Run, { spec, stage }: WorkflowNode): Injected[] {
  const { root } = workflowOf(run);
  const { cwd } = spec.agent;
  if (root && cwd !== undefined && !statSync(inside(root, cwd), { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`its cwd, ${cwd}, is no folder of ${root}`);
  return spec.compute
    ? []
    : [...readInjected(root, stage.sharedInject, true), ...readInjected(root, spec.inject, false)];
}

async function examined({ spec }: WorkflowNode, text: string): Promise<Reply> {
  if (text.length > ARTIFACT_CHARS)
    return { text: text.slice(0, 2000), errors: [`It is longer than ${ARTIFACT_CHARS} characters.`] };
  if (spec.contract.schema === undefined) return examine(text, spec.contract);
  const { compileSchema, describeError } = await import('../plans/schema.ts');
  const meets = compileSchema(spec.contract.schema);
  return examine(text, spec.contract, (value) => {
    try {
      // A schema's pattern may backtrack for hours on an unlucky text, and would hold up every run.
      if (runInNewContext('test()', { test: () => meets(value) }, { timeout: VALIDATION_MS })) return [];
    } catch (error) {
      return [`It could not be validated: ${(error as Error).message}`];
    }
    return (meets.errors ?? []).slice(0, MOST_ERRORS).map(describeError);
  });
}

/** What a turn's reply comes to. Only a writer's is held to the contract. */
export async function replyOf(run: Run, { id, role }: Agent, said: string, end: TurnEnd): Promise<Reply> {
  const node = nodeOfAgent(run, id);
  const text = said.length > ARTIFACT_CHARS ? said : stripVTControlCharacters(said).trim();
  if (role === JUDGE || node.spec.checkpoint || end.reason !== 'finished') return { text, errors: [] };
  if (end.maxTokens && text)
    return { text, errors: ["It was cut off at the model's limit of output. Make it shorter."] };
  return examined(node, text);
}

async function step(run: Run, { flowHooks }: Services, effect: FlowEffect, signal: AbortSignal): Promise<FlowResult> {
  const passed = { ok: true, report: '' };
  if (effect.kind === 'inspect-stage')
    return { kind: 'inspected', check: (await flowHooks?.stage(effect.stageId, signal)) ?? passed };
  const node = nodeOf(run, effect.nodeId);
  if (effect.kind === 'inspect') return { kind: 'inspected', check: (await flowHooks?.node(node, signal)) ?? passed };
  if (effect.kind === 'gather') {
    await flowHooks?.admit(node);
    return { kind: 'gathered', files: gather(run, node) };
  }
  const id = node.spec.compute?.id;
  if (id !== CONCAT) throw new Error(`Flightdeck does not run ${id}. Fetch the data first, and inject its file`);
  const text = concatenate(run, node);
  if (text === '') throw new Error('it has no input to join');
  return { kind: 'computed', reply: await examined(node, text) };
}

/** A step that throws fails its node. One that is no longer wanted is not waited for. */
export function performStep(
  run: Run,
  services: Services,
  effect: FlowEffect,
  signal: AbortSignal,
): Promise<FlowResult> {
  const dropped = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
  return Promise.race([step(run, services, effect, signal), dropped]).catch((error) => ({
    kind: 'error',
    message: messageOf(error),
  }));
}
