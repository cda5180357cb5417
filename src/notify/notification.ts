import { dirOf } from '../core/base/project.ts';
import type { Oversight } from '../core/base/settings.ts';
import type { Entry } from '../core/events/event.ts';
import type { Engine } from '../engine/engine.ts';
import { levelOf } from '../engine/summaries.ts';
import { NOTICE_EVENT_TYPES, type Notice, noticeOf } from '../views/notices.ts';
import type { Report } from '../views/report.ts';

export type Question = Report['waitingFor'][number];

/**
 * A notice together with the context that a chat or a webhook needs, such as its run and project. Secrets are masked.
 */
export interface RunNotification extends Notice {
  runId: string;
  project: string;
  /** The run's oversight level. */
  oversight: Oversight;
  question?: Question;
  /** Set only when the run has finished. */
  report?: Report;
}

export const mayNotify = ({ type }: Entry): boolean => NOTICE_EVENT_TYPES.includes(type);

/** The run must already have applied the entries. A question that has been answered in the meantime is left out. */
export function notificationsOf(engine: Engine, runId: string, entries: Entry[]): RunNotification[] {
  const run = engine.run(runId);
  const notices = entries.flatMap((entry) => {
    const notice = noticeOf(run, entry);
    return notice ? [{ entry, notice }] : [];
  });
  if (notices.length === 0) return [];
  const oversight = levelOf(engine.services, run);
  return notices.flatMap(({ entry, notice }) => {
    const question =
      entry.type === 'approval.opened' ? engine.report(runId).waitingFor.find(({ id }) => id === entry.id) : undefined;
    if (entry.type === 'approval.opened' && !question) return [];
    const report = entry.type === 'run.finished' ? engine.report(runId) : undefined;
    const text = engine.services.secrets.mask(notice.text);
    return [{ ...notice, text, runId, project: dirOf(run.project), oversight, question, report }];
  });
}
