import type { Kind } from '../core/kind.ts';
import type { Run } from '../core/state/run.ts';
import { listKind } from './list/kind.ts';
import { prdKind } from './prd/kind.ts';
import { prdRuntime } from './prd/runtime/runtime.ts';
import type { KindRuntime } from './runtime.ts';
import { workflowKind } from './workflow/kind.ts';
import { workflowRuntime } from './workflow/runtime/runtime.ts';

const RUNTIMES = new Map<Kind, KindRuntime>([
  [prdKind, prdRuntime],
  [listKind, prdRuntime],
  [workflowKind, workflowRuntime],
]);

export const runtimeOf = (run: Run): KindRuntime => RUNTIMES.get(run.kind) ?? {};
