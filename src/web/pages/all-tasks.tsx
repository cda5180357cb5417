import { useLocation } from 'wouter';
import { useBoards } from '../data/boards.ts';
import { useProjectNames, useSummaries, withoutArchived } from '../data/summaries.ts';
import { Board } from '../tasks/board.tsx';
import { Filter } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';

export default function AllTasks() {
  const [, navigate] = useLocation();
  const [query, changeQuery] = useQuery();
  const { projects } = useSummaries();
  const nameOf = useProjectNames();
  const { id: chosen = '', dir: chosenDir } = projects.find(({ id }) => id === query.get('project')) ?? {};
  const { runs, loading, error } = useBoards(chosenDir);
  const dirs = projects.filter(({ id }) => !chosen || id === chosen).map(({ dir }) => dir);
  const cards = (chosen ? runs : withoutArchived(runs, projects))
    .filter(({ project }) => dirs.includes(project))
    .flatMap(({ runId, project, status, tasks }) =>
      tasks.map((task) => ({
        ...task,
        runId,
        origin: nameOf(project),
        finished: status === 'done' || status === 'failed',
      })),
    );
  return (
    <div className="arrive flex min-h-0 flex-1 flex-col">
      <h1 className="sr-only">Tasks</h1>
      <Board
        cards={cards}
        onOpen={({ runId, id }) => navigate(`/runs/${runId}/tasks/board?${new URLSearchParams({ task: id })}`)}
      >
        <Filter
          all="All projects"
          options={projects.map(({ id, name }) => [id, name])}
          value={chosen}
          onChange={(project) => changeQuery({ project })}
        />
        <span role="status" className="order-last text-muted text-xs empty:hidden">
          {error && `Earlier runs are missing. ${error}`}
          {loading && 'Loading earlier runs…'}
        </span>
        {!chosen && projects.some(({ archived }) => archived) && (
          <span className="order-last text-muted text-xs">Archived projects are left out.</span>
        )}
      </Board>
    </div>
  );
}
