import { dirOf } from '../core/base/project.ts';
import type { Oversight } from '../core/base/settings.ts';
import type { Entry } from '../core/events/event.ts';
import type { Engine } from '../engine/engine.ts';
import { levelOf } from '../engine/summaries.ts';
import { NOTICED, type Notice, noticeOf } from '../views/notices.ts';
import type { Report } from '../views/report.ts';

export type Question = Report['waitingFor'][number];

/** A notice, with what a reader far from the run needs to place it. Secrets are masked. */
export interface Bulletin extends Notice {
  runId: string;
  project: string;
  /** The run's oversight level. */
  oversight: Oversight;
  question?: Question;
  /** With the notice that the run has finished. */
  report?: Report;
}

export const isNoticed = ({ type }: Entry): boolean => NOTICED.includes(type);

/** For entries that the run has already applied. A question that has been settled since is left out. */
export function bulletinsOf(engine: Engine, runId: string, entries: Entry[]): Bulletin[] {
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
