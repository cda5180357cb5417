import { Link } from 'wouter';
import { currentAttempt } from '../../core/state/attempt.ts';
import { taskOf } from '../../core/state/run.ts';
import { VERDICT_WORDS, verdictsDiffer } from '../../core/state/submission.ts';
import { isOutOfRounds } from '../../kinds/prd/state.ts';
import { directivesOf, type StoryView, storiesOf, takesDirectives } from '../../views/stories.ts';
import { shownStatus } from '../../views/summary.ts';
import { Phase, useAgentActivity } from '../crew/activity.tsx';
import { OpenQuestions } from '../questions/open-questions.tsx';
import { useRun } from '../run/context.ts';
import { Mark } from '../tasks/criteria.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Badge, Card, Empty, Page, Scroll, Status } from '../ui/primitives.tsx';
import { DirectiveMenu, Directives } from './directives.tsx';

function CriteriaTable({ story: { criteria, reviewers } }: { story: StoryView }) {
  return (
    <Scroll>
      <table className="grid-table">
        <thead>
          <tr>
            <th>Criterion</th>
            {reviewers.map(({ seat, name }) => (
              <th key={seat} className="w-0 text-center">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {criteria
            .map((criterion, index) => ({ ...criterion, index }))
            .map(({ text, marks, index }) => (
              <tr key={index}>
                <td className="wrap-anywhere min-w-40 whitespace-normal">{text}</td>
                {reviewers.map(({ seat, name }, i) => (
                  <td key={seat}>
                    <Mark by={name} met={marks[i]} />
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </Scroll>
  );
}

function Story({ story, activityOf }: { story: StoryView; activityOf: ReturnType<typeof useAgentActivity> }) {
  const { run, report } = useRun();
  const { id, title, frontend, awaitsDirective, reviewers, criteria } = story;
  const status = shownStatus(report.tasks.find((task) => task.id === id) ?? story);
  const author = report.agents.find(({ taskId, status }) => taskId === id && status === 'running');
  const isRedone = currentAttempt(taskOf(run, id)).reviews.length === 0 && status !== 'done';
  const verdicts = reviewers.flatMap(({ seat, name, review }) => (review ? [{ seat, name, ...review }] : []));
  return (
    <section className="card" aria-label={id}>
      <div className="flex min-h-10 flex-wrap items-center gap-x-2 gap-y-1 py-1 pr-1.5 pl-3.5">
        <h2 className="wrap-anywhere flex-1 basis-40 font-semibold">
          <Link href={`/runs/${run.id}/tasks/board?${new URLSearchParams({ task: id })}`} className="hover:underline">
            <span className="mr-1 font-normal text-muted">{id}</span> {title}
          </Link>
        </h2>
        {author && <Phase of={activityOf(author).phase} />}
        {frontend && <Badge>Front end</Badge>}
        {verdictsDiffer(verdicts) && <Badge tone="warn">Reviewers disagree</Badge>}
        {awaitsDirective && status === 'in_review' ? (
          <Badge tone="accent">{isOutOfRounds(run) ? 'Waits for a decision' : 'With the planner'}</Badge>
        ) : (
          <Status of={status} />
        )}
        <div className={takesDirectives(run) ? 'w-8' : ''}>
          {takesDirectives(run) && <DirectiveMenu story={story} />}
        </div>
      </div>
      <div className="grid grid-cols-1 gap-2 px-3.5 pb-3 empty:hidden">
        <OpenQuestions about={(subject) => 'taskId' in subject && subject.taskId === id} />
      </div>
      {criteria.length > 0 && (
        <div className="border-t">
          <CriteriaTable story={story} />
        </div>
      )}
      {verdicts.map(({ seat, name, verdict, feedback }) => (
        <details key={seat} open={verdict !== 'approve' && status !== 'done'} className="border-t px-3.5 py-(--row)">
          <summary className="text-muted text-xs">
            {name} {VERDICT_WORDS[verdict]}
            {isRedone && ' (of an earlier attempt)'}
          </summary>
          <Markdown text={feedback || 'It said no more.'} />
        </details>
      ))}
    </section>
  );
}

export default function StoriesTab() {
  const { run } = useRun();
  const activityOf = useAgentActivity();
  const stories = storiesOf(run);
  return (
    <Page wide>
      <div className={`grid grid-cols-1 items-start gap-4 ${takesDirectives(run) ? 'lg:grid-cols-[1fr_22rem]' : ''}`}>
        <div className="grid grid-cols-1 gap-3">
          <OpenQuestions about={({ kind }) => kind === 'rounds'} />
          {stories.length === 0 && <Empty>The planner has not written the stories yet.</Empty>}
          {stories.map((story) => (
            <Story key={story.id} story={story} activityOf={activityOf} />
          ))}
        </div>
        {takesDirectives(run) && (
          <Card title="Directives">
            <Directives of={directivesOf(run)} />
          </Card>
        )}
      </div>
    </Page>
  );
}
