import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../core/crew/agent.ts';

export const runDirOf = (stateDir: string, runId: string): string => join(stateDir, 'runs', runId);

export const instructionsFor = (role: string): string =>
  role === 'agent' ? '' : readFileSync(new URL(`../../prompts/roles/${role}.md`, import.meta.url), 'utf8').trim();

export function saveInstructions(runDir: string, agent: Agent, text: string): void {
  mkdirSync(runDir, { recursive: true, mode: 0o700 });
  writeFileSync(join(runDir, `${agent.id}.agent.md`), `${text}\n`, { mode: 0o600 });
}
