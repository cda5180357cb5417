export interface Role {
  id: string;
  name: string;
  /** What the lead is told the role is for. */
  purpose: string;
}

export const LEAD = 'lead';

/** Each role's instructions are in `prompts/roles/<id>.md`; `agent` has none. */
export const ROLES: readonly Role[] = [
  { id: LEAD, name: 'Project Lead', purpose: 'plans and sums up' },
  { id: 'developer', name: 'Developer', purpose: 'code, tests, fixes' },
  { id: 'architect', name: 'Architect', purpose: 'design and shared interfaces' },
  { id: 'code-reviewer', name: 'Code Reviewer', purpose: 'readability, maintainability' },
  { id: 'critical-reviewer', name: 'Critical Reviewer', purpose: 'security, performance, edge cases' },
  { id: 'product-manager', name: 'Product Manager', purpose: "users' needs, priorities" },
  { id: 'tech-writer', name: 'Technical Writer', purpose: 'docs' },
  { id: 'designer', name: 'Designer', purpose: 'interaction, accessibility' },
  { id: 'generalist', name: 'Generalist', purpose: 'builds, research, operations' },
  { id: 'radical-thinker', name: 'Radical Thinker', purpose: 'other ways to do it' },
  { id: 'secretary', name: 'Secretary', purpose: 'audits progress against the plan' },
  { id: 'qa-tester', name: 'QA Tester', purpose: 'runs the thing end to end' },
  { id: 'agent', name: 'Agent', purpose: 'no instructions of its own' },
];
