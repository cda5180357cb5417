export { type ParsedPlan, parsePlan } from '../plans/workflow.ts';
export type { Plan, PlanInput, PlanNode, PlanStage } from '../plans/workflow-schema.ts';
export type { RunEvent } from '../views/run-log.ts';
export { runPlan } from './run-plan.ts';
export type * from './types.ts';
