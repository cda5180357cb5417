import { loadConfig } from '../config/load.ts';
import { InputError } from '../core/base/errors.ts';
import { dirOf } from '../core/base/project.ts';
import type { Oversight } from '../core/base/settings.ts';
import { oneLine } from '../core/base/text.ts';
import type { Run } from '../core/state/run.ts';
import { type Scorecard, scorecardsOf, timeAndCostOf } from '../views/figures.ts';
import { RunHistory } from '../views/history.ts';
import { NOTICE_EVENT_TYPES, noticeOf } from '../views/notices.ts';
import type { Summary } from '../views/summary.ts';
import type { Engine } from './engine.ts';
import type { Services } from './services.ts';

const NOTICES = 30;
const FINISHED_RUNS = 12;

/** The project's override, else the configuration as it is now; while that is broken, as the run last read it. */
export function levelOf({ projects, env }: Services, run: Run): Oversight {
  const projectDir = dirOf(run.project);
  try {
    return (
      projects.byDir(projectDir)?.oversight ??
      loadConfig({ env, projectDir, overrides: run.overrides }).config.oversight.level
    );
  } catch {
    return run.settings.oversight.level;
  }
}

/** Nothing, for a run that is gone or set aside. */
export function summaryOf(engine: Engine, runId: string): Summary | undefined {
  const { journal, secrets } = engine.services;
  try {
    const run = engine.run(runId);
    const level = levelOf(engine.services, run);
    const report = engine.report(runId, level, run);
    const { status, reason, project, startedAt, updatedAt, costUsd, estimatedUsd, waitingFor, alerts, outages } =
      report;
    return {
      ...{
        runId,
        status,
        reason,
        project,
        startedAt,
        updatedAt,
        costUsd,
        estimatedUsd,
        waitingFor,
        alerts,
        outages,
        level,
      },
      title: oneLine(report.task, 200),
      adrift: run.mode === 'active' && status === 'stopped',
      tasks: report.tasks.map(({ id, title, role, status, agentId, attempts, archived, since, note, stageId }) => ({
        stageId,
        id,
        title,
        role,
        status,
        agentId,
        attempts,
        archived,
        since,
        note,
      })),
      notices: secrets.maskData(
        journal.latest(runId, NOTICE_EVENT_TYPES, NOTICES).flatMap((entry) => noticeOf(run, entry) ?? []),
      ),
    };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** All active runs, and the latest others. */
export function currentRuns({ journal }: Services): string[] {
  const rows = [
    ...journal.list({ mode: 'active' }),
    ...journal.list({ mode: 'stopped', limit: FINISHED_RUNS }),
    ...journal.list({ limit: FINISHED_RUNS }),
  ];
  return [...new Set(rows.map(({ id }) => id))];
}

const COMPARED_RUNS = 20;

/** The project's latest runs, side by side. One that is set aside is left out. */
export function figuresOf({ journal }: Services, project: string) {
  return journal.list({ project, limit: COMPARED_RUNS }).flatMap(({ id: runId, title, startedAt }) => {
    const chronicle = new RunHistory();
    try {
      for (const entry of journal.read(runId)) chronicle.add(entry);
    } catch {
      return [];
    }
    const { run } = chronicle;
    if (!run) return [];
    const cards = scorecardsOf(run);
    const total = (count: (card: Scorecard) => number) => cards.reduce((sum, card) => sum + count(card), 0);
    const counts = {
      tasks: total(({ tasks }) => tasks),
      landed: total(({ landed }) => landed),
      firstTry: total((card) => card.firstTryRate * card.tasks),
    };
    return [
      { runId, title, startedAt, ...counts, payoff: timeAndCostOf(run, chronicle, run.updatedAt), spend: run.spend },
    ];
  });
}
