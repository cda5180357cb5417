import type { RunStatus } from '../../views/report.ts';
import type { ShownStatus } from '../../views/summary.ts';

export type Color = 'green' | 'red' | 'yellow' | 'cyan' | 'magenta' | 'blue' | 'gray';

export const TASK_STYLE: Record<ShownStatus, { mark: string; color: Color; label: string }> = {
  pending: { mark: '·', color: 'gray', label: 'pending' },
  ready: { mark: '○', color: 'gray', label: 'ready' },
  running: { mark: '●', color: 'cyan', label: 'running' },
  in_review: { mark: '●', color: 'magenta', label: 'in review' },
  checking: { mark: '●', color: 'blue', label: 'checking' },
  awaiting_approval: { mark: '?', color: 'yellow', label: 'needs you' },
  done: { mark: '✓', color: 'green', label: 'done' },
  failed: { mark: '✗', color: 'red', label: 'failed' },
  blocked: { mark: '✗', color: 'red', label: 'blocked' },
  paused: { mark: '‖', color: 'yellow', label: 'paused' },
  stopped: { mark: '‖', color: 'yellow', label: 'stopped' },
  on_hold: { mark: '‖', color: 'yellow', label: 'on hold' },
  skipped: { mark: '–', color: 'gray', label: 'skipped' },
  cancelled: { mark: '–', color: 'gray', label: 'cancelled' },
};

export const RUN_COLOR: Record<RunStatus, Color> = {
  running: 'cyan',
  done: 'green',
  failed: 'red',
  waiting: 'yellow',
  stopped: 'yellow',
};
