import { ask } from '../approvals/approval.ts';
import type { Agent } from '../crew/agent.ts';
import type { Event } from '../events.ts';
import { isReviewer } from '../roles.ts';
import type { Run } from '../state.ts';
import { clip, listed, oneLine } from '../text.ts';
import type { Judgement, Policy } from './policy.ts';
import type { PermissionRequest } from './request.ts';

/** The lead and reviewers only read. */
export const mayEdit = ({ role, job }: Agent): boolean => job?.kind === 'work' && !isReviewer(role);

export const policyFor = (run: Run, agent: Agent, remembered: string[]): Policy => ({
  ...run.settings.permissions,
  remembered,
  projectCommands: [...run.checks.commands, ...(run.setup.command ? [run.setup.command] : [])],
  edits: mayEdit(agent),
});

/** The request in full, as a person must see it. It is also what their answer is filed under. */
export function describeRequest({ kind, title, command, cwd, paths, url }: PermissionRequest): string {
  if (kind === 'execute') return `run \`${command ?? title}\`${cwd ? ` in ${cwd}` : ''}`;
  if (kind === 'fetch') return `fetch ${url ?? title}`;
  return kind !== 'other' && paths.length > 0 ? `${kind} ${listed(paths, 100)}` : `use ${title}`;
}

export interface Verdict {
  allowed: boolean;
  by: Judgement['by'] | 'user' | 'unattended' | 'lock';
  why: string;
}

/** The verdict, unless a person must give it and has not yet. */
export function verdictOn(agent: Agent, what: string, { verdict, by, why }: Judgement): Verdict | undefined {
  const answer = agent.answers.get(what);
  if (verdict === 'deny' || !answer) return verdict === 'ask' ? undefined : { allowed: verdict === 'allow', by, why };
  const said = `The user ${answer.approved ? 'allowed' : 'denied'} it${answer.reason ? `: ${answer.reason}` : '.'}`;
  return { allowed: answer.approved, by: 'user', why: said };
}

export const unattended = ({ why }: Judgement): Verdict => ({
  allowed: false,
  by: 'unattended',
  why: `${why} Nobody is there to approve it.`,
});

export const judged = ({ id }: Agent, what: string, { allowed, by, why }: Verdict, writes: string[]): Event => ({
  type: 'permission.judged',
  agentId: id,
  what,
  allowed,
  by,
  why: clip(why, 2000),
  writes: allowed ? writes.slice(0, 50) : [],
});

export const askLeave = (run: Run, { id, turn, job }: Agent, what: string, { why, remember }: Judgement): Event =>
  ask(
    run,
    { kind: 'permission', agentId: id, turn: turn?.number, jobId: job?.id, what, remember },
    `${id} asks to ${oneLine(what, 1500)}. ${why}`,
  );
