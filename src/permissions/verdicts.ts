import { fromProject } from '../core/base/project.ts';
import { clip, oneLine } from '../core/base/text.ts';
import type { Event } from '../core/events/event.ts';
import { ask } from '../core/rules/question.ts';
import type { Agent } from '../core/state/agent.ts';
import { mayEdit } from '../core/state/agent.ts';
import { lockOn } from '../core/state/lock.ts';
import type { Run } from '../core/state/run.ts';
import { DENIED_IN_SHARED_FOLDER } from '../core/state/shared-folder.ts';
import type { Judgement, Policy } from './policy.ts';
import type { PermissionRequest } from './request.ts';

export const policyFor = (run: Run, agent: Agent, remembered: string[]): Policy => ({
  ...run.settings.permissions,
  deny: [...run.settings.permissions.deny, ...(run.shared ? DENIED_IN_SHARED_FOLDER : [])],
  remembered,
  projectCommands: [...run.checks.commands, ...(run.setup.command ? [run.setup.command] : [])],
  edits: mayEdit(agent) && run.kind.usesRepository,
  sharesFolder: run.shared,
});

/** Describes the whole request for a person. Their answer is stored with this text as its key. */
export function describeRequest({ kind, title, command, cwd, paths, url }: PermissionRequest): string {
  if (kind === 'execute') return `run \`${command ?? title}\`${cwd ? ` in ${cwd}` : ''}`;
  if (kind === 'fetch') return `fetch ${url ?? title}`;
  return kind !== 'other' && paths.length > 0 ? `${kind} ${paths.join(', ')}` : `use ${title}`;
}

export interface Verdict {
  allowed: boolean;
  by: Judgement['by'] | 'user' | 'unattended' | 'lock';
  why: string;
  /** The locked path that the agent wanted to write. */
  wanted?: string;
}

/** The final verdict on a request, or undefined if a person must decide and has not answered yet. */
export function verdictOn(
  run: Run,
  agent: Agent,
  what: string,
  { verdict, by, why, writes }: Judgement,
): Verdict | undefined {
  const [lock] = run.shared
    ? writes.flatMap((path) => lockOn(run, fromProject(run.project, path), agent.id) ?? [])
    : [];
  if (lock) return { allowed: false, by: 'lock', why: `${lock.path} is locked by ${lock.holder}.`, wanted: lock.path };
  const answer = agent.answers.get(what);
  if (verdict === 'deny' || !answer) return verdict === 'ask' ? undefined : { allowed: verdict === 'allow', by, why };
  const said = `The user ${answer.approved ? 'allowed' : 'denied'} it${answer.reason ? `: ${answer.reason}` : '.'}`;
  return { allowed: answer.approved, by: 'user', why: said };
}

export const unattendedVerdict = ({ why }: Judgement): Verdict => ({
  allowed: false,
  by: 'unattended',
  why: `${why} Nobody is there to approve it.`,
});

/** The events that record a verdict. In a shared folder, permission to write a file also takes the lock on it. */
export function verdictEvents(
  run: Run,
  { id }: Agent,
  what: string,
  { allowed, by, why, wanted }: Verdict,
  paths: string[],
): Event[] {
  const named = paths.map((path) => fromProject(run.project, path)).filter((path) => /^[^*]*[^*.]$/.test(path));
  const writes = allowed ? named.slice(0, 50) : [];
  const unlocked = run.shared ? writes.filter((path) => !run.locks.has(path)) : [];
  return [
    { type: 'permission.judged', agentId: id, what, allowed, by, why: clip(why, 2000), writes },
    ...(wanted ? [{ type: 'lock.wanted', agentId: id, path: wanted } as const] : []),
    ...unlocked.map((path): Event => ({ type: 'lock.taken', path, holder: id })),
  ];
}

/** On one line, two commands would otherwise read as one. */
const withLineBreaksMarked = (text: string) => text.trim().replace(/[\r\n]+/g, ' ↵ ');

export const askPermission = (run: Run, { id, turn, job }: Agent, what: string, { why, remember }: Judgement): Event =>
  ask(
    run,
    { kind: 'permission', agentId: id, turn: turn?.number, jobId: job?.id, what, why: clip(why, 2000), remember },
    `${id} asks to ${oneLine(withLineBreaksMarked(what), 1500)}. ${why}`,
  );
