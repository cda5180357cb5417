import type { Check, WorkflowNode } from '../state.ts';

/** The callbacks of a program that runs a workflow through the library. */
export interface WorkflowHooks {
  /** Awaited before a node starts. */
  admit(node: WorkflowNode): Promise<void>;
  node(node: WorkflowNode, signal: AbortSignal): Promise<Check>;
  stage(stageId: string, signal: AbortSignal): Promise<Check>;
}
