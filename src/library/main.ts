export type { RunEvent } from '../core/run/outline.ts';
export type { Plan, PlanInput, PlanNode, PlanStage } from '../core/workflow/plan.ts';
export { type ParsedPlan, parsePlan } from '../plans/workflow.ts';
export { runPlan } from './run-plan.ts';
export type * from './types.ts';
