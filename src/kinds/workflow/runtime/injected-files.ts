import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import type { Run } from '../../../core/state/run.ts';
import type { PlanNode } from '../../../plans/workflow-schema.ts';
import { resolveSymlinks } from '../../../processes/symlinks.ts';
import { BUDGET } from '../inputs.ts';
import type { Injected, WorkflowNode } from '../state.ts';
import { workflowOf } from '../state.ts';

/** Resolves a path against `root`. It throws if the path leads outside, even through a symbolic link. */
function resolveInside(root: string, path: string): string {
  const real = resolveSymlinks(resolve(root, path));
  if (join(real, sep).startsWith(join(root, sep))) return real;
  throw new Error(`${path} leads outside ${root}`);
}

/** Reads one character more than `chars`, so that the caller can tell whether the file was cut. */
function readStart(file: string, chars: number): string {
  const bytes = Buffer.alloc(Math.min(statSync(file).size, (chars + 2) * 4));
  const handle = openSync(file, 'r');
  try {
    return new TextDecoder().decode(bytes.subarray(0, readSync(handle, bytes))).slice(0, chars + 1);
  } finally {
    closeSync(handle);
  }
}

function readInjected(root: string | undefined, entries: PlanNode['inject'], shared: boolean): Injected[] {
  const charsPerFile = Math.floor((shared ? BUDGET.shared : BUDGET.injected) / entries.length);
  return entries.map((entry) => {
    const { path, optional } = typeof entry === 'string' ? { path: entry, optional: false } : entry;
    const file = root && resolveInside(root, path);
    if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) {
      if (optional || path.startsWith('nodes/')) return { path, shared };
      throw new Error(`the file ${path} is missing${root ? ` from ${root}` : ', as there is no sandboxRoot'}`);
    }
    const text = readStart(file, charsPerFile);
    if (text.includes('\0')) throw new Error(`the file ${path} is not UTF-8 text`);
    return { path, shared, text };
  });
}

/** Reads the files for a node's prompt. It throws if a required file or the node's working folder is missing. */
export function readNodeFiles(run: Run, { spec, stage }: WorkflowNode): Injected[] {
  const { root } = workflowOf(run);
  const { cwd } = spec.agent;
  if (root && cwd !== undefined && !statSync(resolveInside(root, cwd), { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`its cwd, ${cwd}, is no folder of ${root}`);
  }
  return spec.compute
    ? []
    : [...readInjected(root, stage.sharedInject, true), ...readInjected(root, spec.inject, false)];
}
