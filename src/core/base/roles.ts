import { z } from 'zod';

const text = (max: number) => z.string().trim().min(1).max(max);

/** How a role looks until it is given an icon and a colour. */
export const DEFAULT_LOOK = { icon: '🤖', color: '#64748b' };

/** A role of the user's own. One with the id of a built-in role replaces it. */
export const roleSchema = z.object({
  id: z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, 'An id is up to 40 small letters, digits and dashes, from a letter'),
  name: text(100),
  icon: text(16).default(DEFAULT_LOOK.icon),
  color: z
    .string()
    .regex(/^#(?:[\da-f]{3}){1,2}$/i, 'Write a colour as #rrggbb')
    .default(DEFAULT_LOOK.color),
  /** What the lead is told the role is for. */
  description: z.string().trim().max(200).optional(),
  systemPrompt: z.string().max(65_536),
  defaultModel: text(200).optional(),
});
export type CustomRole = z.infer<typeof roleSchema>;

/** A built-in role has no `systemPrompt` here: its instructions are in `prompts/roles/<id>.md`. */
export type Role = Omit<CustomRole, 'systemPrompt'> & { systemPrompt?: string };

export const LEAD = 'lead';

/** The role of a task that names no other. */
export const DEVELOPER = 'developer';

/** Identifies the user in places that otherwise hold an agent's id. */
export const USER = 'user';

const BUILT_IN: [id: string, name: string, icon: string, color: string, description: string, model?: string][] = [
  [LEAD, 'Project Lead', '🧭', '#6366f1', 'plans and sums up', 'opus'],
  [DEVELOPER, 'Developer', '💻', '#0ea5e9', 'code, tests, fixes', 'opus'],
  ['architect', 'Architect', '📐', '#f59e0b', 'design and shared interfaces', 'opus'],
  ['code-reviewer', 'Code Reviewer', '🔎', '#a855f7', 'readability, maintainability', 'gemini pro'],
  ['critical-reviewer', 'Critical Reviewer', '🛡️', '#ef4444', 'security, performance, edge cases', 'gemini pro'],
  ['product-manager', 'Product Manager', '🎯', '#ec4899', "users' needs, priorities", 'gpt'],
  ['tech-writer', 'Technical Writer', '📝', '#14b8a6', 'docs', 'gpt'],
  ['designer', 'Designer', '🎨', '#d946ef', 'interaction, accessibility', 'opus'],
  ['generalist', 'Generalist', '🧰', '#84cc16', 'builds, research, operations', 'opus'],
  ['radical-thinker', 'Radical Thinker', '💡', '#f97316', 'other ways to do it', 'gemini pro'],
  ['secretary', 'Secretary', '📋', '#78716c', 'audits progress against the plan', 'gpt mini'],
  ['qa-tester', 'QA Tester', '🧪', '#22c55e', 'runs the thing end to end', 'sonnet'],
  ['agent', 'Agent', DEFAULT_LOOK.icon, DEFAULT_LOOK.color, 'no instructions of its own'],
];

export const ROLES: readonly Role[] = BUILT_IN.map(([id, name, icon, color, description, defaultModel]) => ({
  id,
  name,
  icon,
  color,
  description,
  defaultModel,
}));

/** The built-in roles and the custom ones. A custom role replaces a built-in role with the same id. */
export const rolesWith = (custom: readonly Role[]): Role[] => [
  ...new Map([...ROLES, ...custom].map((role) => [role.id, role])).values(),
];

/** The roles that tasks and reviews can go to. */
export const workerRoles = (custom: readonly Role[]): Role[] => rolesWith(custom).filter(({ id }) => id !== LEAD);

export const SECRETARY = 'secretary';

export const isReviewer = (role: string): boolean => role.endsWith('reviewer');
