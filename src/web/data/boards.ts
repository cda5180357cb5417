import { useEffect, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import type { RunBoard } from '../../views/summary.ts';
import { call } from './api.ts';
import { useSummaries } from './summaries.ts';

interface Loaded {
  runs: RunBoard[];
  loading: boolean;
  error?: string;
}

/** The task cards of all runs, or of one project's. Current runs stay live, and the earlier ones arrive page by page. */
export function useBoards(project: string | undefined): Loaded {
  const { runs: current, projects } = useSummaries();
  const [loaded, setLoaded] = useState<Loaded>({ runs: [], loading: true });
  // The server sends the projects again whenever runs are added or deleted, or some stop being current.
  useEffect(() => {
    if (projects.length === 0) return setLoaded({ runs: [], loading: false });
    const leaving = new AbortController();
    async function load() {
      const runs: RunBoard[] = [];
      for (let offset: number | undefined = 0; offset !== undefined; ) {
        const page: { runs: RunBoard[]; next?: number } = await call('GET /boards', {}, { project, offset });
        if (leaving.signal.aborted) return;
        runs.push(...page.runs);
        offset = page.next;
        setLoaded({ runs: [...runs], loading: offset !== undefined });
      }
    }
    load().catch((error) => {
      if (!leaving.signal.aborted) setLoaded(({ runs }) => ({ runs, loading: false, error: messageOf(error) }));
    });
    return () => leaving.abort();
  }, [project, projects]);
  const byId = new Map<string, RunBoard>();
  for (const run of [...current, ...loaded.runs]) if (!byId.has(run.runId)) byId.set(run.runId, run);
  return { ...loaded, runs: [...byId.values()] };
}
