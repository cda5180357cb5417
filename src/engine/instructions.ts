import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRoleFiles } from '../config/role-files.ts';
import { type CustomRole, ROLES, rolesWith } from '../core/base/roles.ts';
import type { Kind } from '../core/kind.ts';
import type { Agent } from '../core/state/agent.ts';
import type { Services } from './services.ts';

/** The user's roles. For one id, the project's file overrides the API, which overrides the state folder's file. */
export function customRoles({ stateDir, preferences }: Services, projectDir?: string): CustomRole[] {
  const own = projectDir === undefined ? [] : readRoleFiles(join(projectDir, '.flightdeck', 'roles'));
  const all = [...readRoleFiles(join(stateDir, 'roles')), ...preferences.roles(), ...own];
  return [...new Map(all.map((role) => [role.id, role])).values()];
}

const builtIn = (name: string) =>
  readFileSync(new URL(`../../prompts/roles/${name}.md`, import.meta.url), 'utf8').trim();

export function instructionsFor(role: string, custom: readonly CustomRole[], kind?: Kind): string {
  const file = kind?.instructionsFile?.(role);
  if (file) return builtIn(file);
  const own = custom.find(({ id }) => id === role);
  if (own) return own.systemPrompt;
  return ROLES.some(({ id }) => id === role && id !== 'agent') ? builtIn(role) : '';
}

/** Every role with its instructions. `custom` marks the user's own, and `stored` those made through the API. */
export function allRoles(services: Services) {
  const custom = customRoles(services);
  return rolesWith(custom).map((role) => ({
    ...role,
    systemPrompt: instructionsFor(role.id, custom),
    custom: custom.some(({ id }) => id === role.id),
    stored: services.preferences.roles().some(({ id }) => id === role.id),
  }));
}

export function saveInstructions(runDir: string, agent: Agent, text: string): void {
  mkdirSync(runDir, { recursive: true, mode: 0o700 });
  writeFileSync(join(runDir, `${agent.id}.agent.md`), `${text}\n`, { mode: 0o600 });
}
