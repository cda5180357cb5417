import { Plus } from 'lucide-react';
import { Link } from 'wouter';
import { dotted } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import { MAX_HIGHLIGHTS } from '../../views/highlights.ts';
import { isGoing, progressOf, type Summary, shownRunStatus } from '../../views/summary.ts';
import { useConcerns } from '../data/concerns.ts';
import { useProject, useProjectNames, useSummaries, useUnarchivedRuns } from '../data/summaries.ts';
import { Dismiss } from '../shell/dismiss.tsx';
import { dateOf } from '../ui/format.ts';
import { Badge, Button, Card, Dot, Empty, Gauge, Page, Status } from '../ui/primitives.tsx';
import { Guide, runDemo } from './guide.tsx';

function RunRow({ run }: { run: Summary }) {
  const { done, total } = progressOf(run.tasks);
  const { name } = useProject(run.project);
  return (
    <li>
      <Link href={`/runs/${run.runId}`} className="row hover:bg-hover">
        <div className="min-w-0 flex-1">
          <div className="truncate font-medium">{run.title}</div>
          <div className="truncate text-muted text-xs">
            {dotted(name, dateOf(run.startedAt), total > 0 && `${done} of ${total} done`, money(run))}
          </div>
        </div>
        {isGoing(run) && (
          <div className="w-24 max-sm:hidden">
            <Gauge share={total && done / total} label="Progress" tone="ok" />
          </div>
        )}
        <div className="flex justify-end sm:w-24">
          <Status of={shownRunStatus(run)} />
        </div>
      </Link>
    </li>
  );
}

export function Home() {
  const { projects } = useSummaries();
  const runs = useUnarchivedRuns();
  const concerns = useConcerns();
  const nameOf = useProjectNames();
  if (projects.length === 0)
    return (
      <Page>
        <Guide />
      </Page>
    );
  const where = projects.some(({ archived }) => archived) ? ' outside the archived projects' : '';
  const live = runs.filter(isGoing);
  const earlier = runs.filter((run) => !live.includes(run));
  const highlights = runs
    .flatMap(({ runId, project, highlights }) => highlights.map((highlight) => ({ ...highlight, runId, project })))
    .sort((a, b) => b.at - a.at);
  const actions = (
    <div className="flex gap-2">
      <Button onClick={runDemo}>Run the demo</Button>
      <Link href="/new" className="btn btn-primary">
        <Plus /> New run
      </Link>
    </div>
  );
  return (
    <Page title="Home" action={actions}>
      {concerns.length > 0 && (
        <Card title="Needs you">
          <ul className="max-h-96 divide-y overflow-y-auto">
            {concerns.map((concern) => (
              <li key={concern.questionId ?? concern.runId + concern.text} className="flex items-center hover:bg-hover">
                <Link href={concern.asks ? '/inbox' : `/runs/${concern.runId}`} className="row flex-1">
                  <Dot tone={concern.light === 'red' ? 'bad' : 'warn'} />
                  <span className="flex-1 truncate">{concern.text}</span>
                  <span className="max-w-32 truncate text-muted text-xs">
                    {nameOf(runs.find(({ runId }) => runId === concern.runId)?.project ?? '')}
                  </span>
                </Link>
                <Dismiss concern={concern} />
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Card title="Running">
        {live.length === 0 && <Empty>No crew is at work.</Empty>}
        <ul className="divide-y">
          {live.map((run) => (
            <RunRow key={run.runId} run={run} />
          ))}
        </ul>
      </Card>
      <div className="grid items-start gap-4 lg:grid-cols-2">
        <Card title="Recent runs">
          {earlier.length === 0 && <Empty>None has ended or stopped{where}.</Empty>}
          <ul className="divide-y">
            {earlier.slice(0, 8).map((run) => (
              <RunRow key={run.runId} run={run} />
            ))}
          </ul>
        </Card>
        <Card title="Decisions and milestones">
          {highlights.length === 0 && <Empty>None is on record{where}.</Empty>}
          <ul className="divide-y">
            {highlights.slice(0, MAX_HIGHLIGHTS).map(({ runId, at, text, project }) => (
              <li key={`${runId} ${at} ${text}`}>
                <Link href={`/runs/${runId}/chat`} className="row block hover:bg-hover">
                  <div className="truncate">{text}</div>
                  <div className="truncate text-muted text-xs">{dotted(nameOf(project), dateOf(at))}</div>
                </Link>
              </li>
            ))}
          </ul>
        </Card>
      </div>
      <Card title="Projects">
        <ul className="divide-y">
          {projects
            .toSorted((a, b) => Number(a.archived) - Number(b.archived))
            .map(({ id, name, dir, archived }) => (
              <li key={id}>
                <Link href={`/projects/${id}`} className="row hover:bg-hover">
                  <span className="truncate font-medium">{name}</span>
                  <span className="flex-1 truncate text-muted text-xs">{dir}</span>
                  {archived && <Badge>Archived</Badge>}
                </Link>
              </li>
            ))}
        </ul>
      </Card>
    </Page>
  );
}
