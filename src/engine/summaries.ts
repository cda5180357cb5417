import { loadConfig } from '../config/load.ts';
import { InputError } from '../core/base/errors.ts';
import { dirOf } from '../core/base/project.ts';
import type { Oversight } from '../core/base/settings.ts';
import { oneLine } from '../core/base/text.ts';
import type { Run } from '../core/state/run.ts';
import { log } from '../log/log.ts';
import { COMPARED_RUNS, tallyOf, timeAndCostOf } from '../views/figures.ts';
import { highlightsOf, MAX_HIGHLIGHTS, MILESTONE_EVENT_TYPES } from '../views/highlights.ts';
import { RunHistory } from '../views/history.ts';
import { NOTICE_EVENT_TYPES, noticeOf } from '../views/notices.ts';
import { runStatus } from '../views/report.ts';
import { boardTask, type Summary } from '../views/summary.ts';
import type { Engine } from './engine.ts';
import type { Services } from './services.ts';

const MAX_NOTICES = 30;
const FINISHED_RUNS = 12;

/** The project's own level, or else the configured one. If the configuration is invalid, the run's recorded level. */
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

/** Returns undefined for a run that has been deleted or whose journal is damaged. */
export function summaryOf(engine: Engine, runId: string): Summary | undefined {
  const { journal, secrets } = engine.services;
  try {
    const run = engine.run(runId);
    const level = levelOf(engine.services, run);
    const report = engine.report(runId, level, run);
    const { status, reason, project, startedAt, updatedAt, costUsd, estimatedUsd, waitingFor, alerts, outages } =
      report;
    return {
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
      title: oneLine(report.task, 200),
      adrift: run.mode === 'active' && status === 'stopped',
      failure: engine.failureOf(runId),
      pullRequestTrouble: report.pullRequest?.trouble,
      tasks: report.tasks.map(boardTask),
      notices: secrets.maskData(
        journal.latest(runId, NOTICE_EVENT_TYPES, MAX_NOTICES).flatMap((entry) => noticeOf(run, entry) ?? []),
      ),
      highlights: secrets.maskData(highlightsOf(run, journal.latest(runId, MILESTONE_EVENT_TYPES, MAX_HIGHLIGHTS))),
      decisionTimes: Array.from(run.decisions.values(), ({ at }) => at),
    };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/**
 * All active runs and the latest others. Of the projects that are not archived, it also has the latest runs, and each
 * project's last run if that has failed.
 */
export function currentRuns({ journal, projects }: Services): string[] {
  const byProject = projects
    .all()
    .map(({ dir, archived }) => (archived ? [] : journal.list({ project: dir, limit: FINISHED_RUNS })));
  const rows = [
    ...journal.list({ mode: 'active' }),
    ...journal.list({ mode: 'stopped', limit: FINISHED_RUNS }),
    ...journal.list({ limit: FINISHED_RUNS }),
    ...byProject
      .flat()
      .sort((a, b) => b.startedAt - a.startedAt)
      .slice(0, FINISHED_RUNS),
    ...byProject.flatMap(([last]) => (last?.mode === 'failed' ? last : [])),
  ];
  return [...new Set(rows.map(({ id }) => id))];
}

/** Figures for comparing the project's latest runs. A run whose journal is damaged is left out. */
export function figuresOf({ services: { journal }, driving }: Engine, project: string) {
  return journal.list({ project, limit: COMPARED_RUNS }).flatMap(({ id: runId, title, startedAt }) => {
    const history = new RunHistory();
    try {
      for (const entry of journal.read(runId)) history.add(entry);
    } catch (error) {
      log.error('reading a journal failed', error, { runId });
      return [];
    }
    const { run } = history;
    if (!run) return [];
    const driven = driving.includes(runId);
    const payoff = timeAndCostOf(run, history, driven ? Date.now() : run.updatedAt);
    return [{ runId, title, startedAt, status: runStatus(run, driven), ...tallyOf(run), payoff, spend: run.spend }];
  });
}
