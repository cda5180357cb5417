import type { RunRow } from '../store/journal.ts';
import type { RunBoard } from '../views/summary.ts';
import type { Engine } from './engine.ts';
import { summaryOf } from './summaries.ts';

const RUNS_PER_PAGE = 500;
/** Folding a journal holds up the whole process, so a page ends early once it has folded this many. */
const FOLDS_PER_PAGE = 10;

/** Returns undefined for a run whose journal is damaged. */
function foldBoard(engine: Engine, { id: runId, mode }: RunRow): RunBoard | undefined {
  const { boards, journal } = engine.services;
  const summary = summaryOf(engine, runId);
  if (!summary) return undefined;
  const { project, status, tasks } = summary;
  const board = { runId, project, status, tasks };
  // An active run's status also depends on whether it is being driven, which its journal does not say.
  if (mode !== 'active') boards.save(board, journal.length(runId));
  return board;
}

/** The task cards of runs, newest first, from that position in the list of runs. `next` is absent on the last page. */
export function boardsPage(engine: Engine, project: string | undefined, offset: number) {
  const { boards, journal } = engine.services;
  const page: { runs: RunBoard[]; next?: number } = { runs: [] };
  let folds = 0;
  for (const [index, row] of journal.list({ project, offset, limit: RUNS_PER_PAGE + 1 }).entries()) {
    if (index === RUNS_PER_PAGE || folds === FOLDS_PER_PAGE) return { ...page, next: offset + index };
    const stored = boards.get(row.id);
    if (!stored) folds++;
    const board = stored ?? foldBoard(engine, row);
    if (board) page.runs.push(board);
  }
  return page;
}
