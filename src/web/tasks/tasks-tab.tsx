import { Plus } from 'lucide-react';
import { lazy, Suspense, useEffect, useState } from 'react';
import { publicId } from '../../core/state/candidates.ts';
import { isFinished, taskOf } from '../../core/state/run.ts';
import { usePrefs } from '../data/prefs.ts';
import { useRun } from '../run/context.ts';
import { Button, Empty, Legend } from '../ui/primitives.tsx';
import { useQuery } from '../ui/query.ts';
import { Tabs, tabsAt } from '../ui/tabs.tsx';
import { AddTask } from './add-task.tsx';
import { Board } from './board.tsx';
import { Gantt } from './gantt.tsx';
import { TaskPanel } from './task-panel.tsx';

const Graph = lazy(() => import('./graph.tsx'));

export default function TasksTab({ view: named }: { view?: string }) {
  // Another tab of the browser may change the preference, which must not change this page.
  const [lastView, setLastView] = useState(usePrefs.getState().taskView);
  const view = named ?? lastView;
  if (view !== lastView) setLastView(view);
  const { run, report, replaying } = useRun();
  const [query, changeQuery] = useQuery();
  const [adding, setAdding] = useState(false);
  useEffect(() => void usePrefs.setState({ taskView: view }), [view]);
  const cards = report.tasks.map((task) => ({ ...task, runId: run.id, finished: isFinished(run), past: replaying }));
  const task = run.tasks.get(query.get('task') ?? '');
  const card = cards.find(({ id }) => id === task?.id);
  const open = (id: string) => changeQuery({ task: publicId(taskOf(run, id)) });
  const Diagram = view === 'gantt' ? Gantt : Graph;
  const tools = (
    <>
      <Tabs label="Views" tabs={tabsAt(`/runs/${run.id}/tasks`, ['Graph', 'Board', 'Gantt'])} current={view} />
      <div className="mr-auto">
        {!replaying && (
          <Button onClick={() => setAdding(true)}>
            <Plus /> Add task
          </Button>
        )}
      </div>
    </>
  );
  return (
    <div className="relative flex min-h-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col">
        {view === 'board' ? (
          <Board cards={cards} onOpen={({ id }) => open(id)}>
            {tools}
          </Board>
        ) : (
          <>
            <div className="flex flex-wrap items-center gap-2 px-4 py-3">
              {tools}
              {view !== 'gantt' && <Legend of={[['Critical path', 'accent']]} />}
            </div>
            <Suspense>{cards.length === 0 ? <Empty>There is no plan yet.</Empty> : <Diagram onOpen={open} />}</Suspense>
          </>
        )}
      </div>
      {task && card && <TaskPanel key={task.id} task={task} card={card} onClose={() => changeQuery({ task: '' })} />}
      {adding && <AddTask onClose={() => setAdding(false)} />}
    </div>
  );
}
