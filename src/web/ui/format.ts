import type { CSSProperties } from 'react';
import type { AgentStatus } from '../../core/state/agent.ts';
import type { Purpose } from '../../views/history.ts';
import type { RunStatus } from '../../views/report.ts';
import type { ShownStatus } from '../../views/summary.ts';

export type Tone = 'ok' | 'warn' | 'bad' | 'info' | 'violet' | 'teal' | 'accent' | 'muted';

export const colorOf = (tone: Tone): string => `var(--color-${tone})`;
export const toneStyle = (tone: Tone) => ({ '--tone': colorOf(tone) }) as CSSProperties;

export const STATUS: Record<ShownStatus | RunStatus | AgentStatus, [label: string, tone: Tone]> = {
  pending: ['Pending', 'muted'],
  ready: ['Ready', 'muted'],
  running: ['Running', 'info'],
  in_review: ['In review', 'violet'],
  checking: ['Checking', 'teal'],
  awaiting_approval: ['Needs you', 'warn'],
  done: ['Done', 'ok'],
  failed: ['Failed', 'bad'],
  blocked: ['Blocked', 'bad'],
  paused: ['Paused', 'warn'],
  skipped: ['Skipped', 'muted'],
  cancelled: ['Cancelled', 'muted'],
  waiting: ['Waits for you', 'warn'],
  stopped: ['Stopped', 'muted'],
  on_hold: ['On hold', 'warn'],
  creating: ['Starting', 'accent'],
  idle: ['Idle', 'muted'],
  completed: ['Ended', 'muted'],
};

export const PURPOSE_TONE: Record<Purpose, Tone> = {
  planning: 'accent',
  work: 'info',
  review: 'violet',
  rework: 'warn',
};

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** In local time. */
export const timeOf = (at: number, seconds = false): string =>
  new Date(at).toLocaleTimeString(undefined, {
    hour: '2-digit',
    minute: '2-digit',
    second: seconds ? '2-digit' : undefined,
    hourCycle: 'h23',
  });

export function dateOf(at: number | string): string {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return today ? timeOf(date.getTime()) : date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}

export const CHECKS_TONE = { green: 'ok', red: 'bad', pending: 'muted', unchecked: 'warn' } as const;
