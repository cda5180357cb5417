import { type ComponentType, lazy } from 'react';
import { Link } from 'wouter';
import { describeSandbox } from '../../core/base/sandbox.ts';
import { clock, dotted, plural } from '../../core/base/text.ts';
import { elapsedAt } from '../../core/state/breaks.ts';
import { describeUse, money, tokenCount, totalUsd, usd } from '../../core/state/spend.ts';
import { describeTestCounts, TURN_CAUSE_LABELS } from '../../views/evidence.ts';
import { messageCounts } from '../../views/figures.ts';
import { describeOutage } from '../../views/outages.ts';
import { progressOf, shownAgentStatus } from '../../views/summary.ts';
import { Phase, useAgentActivity } from '../crew/activity.tsx';
import { Avatar, ContextGauge } from '../crew/agent-info.tsx';
import { Answers } from '../questions/answers.tsx';
import { QuestionText } from '../questions/question-text.tsx';
import { askForBudget } from '../run/budget.ts';
import { useRun } from '../run/context.ts';
import { CHECKS_TONE } from '../ui/format.ts';
import { Markdown } from '../ui/markdown.tsx';
import { Badge, Button, Dot, Empty, Figure, Gauge, Omitted, Status } from '../ui/primitives.tsx';
import { Scorecards } from './scorecards.tsx';

/** The most rows that a panel lists of one kind. */
const MAX_ROWS = 100;

function Health() {
  const { report } = useRun();
  const { done, total } = progressOf(report.tasks);
  return (
    <div className="grid grid-cols-1 gap-3 p-3.5">
      <div className="grid grid-cols-3 gap-2">
        <Figure label="Done">
          {done} / {total}
        </Figure>
        <Figure label="At work">{report.agents.filter((agent) => shownAgentStatus(agent) === 'running').length}</Figure>
        <Figure label="Elapsed">{clock(report.elapsedMs)}</Figure>
      </div>
      <Gauge share={total && done / total} label="Progress" tone="ok" />
      <div className="flex items-center gap-2">
        <Badge tone={CHECKS_TONE[report.checks.status]}>Checks: {report.checks.status}</Badge>
        <span className="truncate font-mono text-muted text-xs">{report.checks.commands.join(', ')}</span>
      </div>
      <div>
        <Badge tone={report.sandbox.active ? 'ok' : 'warn'}>Sandbox: {describeSandbox(report.sandbox)}</Badge>
      </div>
      {report.checks.tests && report.checks.commands.length > 0 && (
        <p className="text-muted text-xs first-letter:uppercase">
          {report.checks.tests.note ?? describeTestCounts(report.checks.tests)}
        </p>
      )}
      {report.checks.flaky.map(({ command }) => (
        <div key={command} className="flex items-center gap-2">
          <Badge tone="warn">Flaky</Badge>
          <span className="truncate font-mono text-muted text-xs">{command}</span>
        </div>
      ))}
      {report.summary && (
        <div className="border-t pt-3">
          <Markdown text={report.summary} />
        </div>
      )}
    </div>
  );
}

function Fleet() {
  const { run, report } = useRun();
  const activityOf = useAgentActivity();
  return report.agents.map((agent) => (
    <Link key={agent.id} href={`/runs/${run.id}/chat/${agent.id}`} className="row py-1 hover:bg-hover">
      <Avatar agent={agent} />
      <span className="min-w-0 flex-1 truncate">
        {agent.id} <span className="text-muted">{agent.taskId}</span> <Phase of={activityOf(agent).phase} />
      </span>
      <span className="w-20 empty:hidden">
        <ContextGauge agent={agent} />
      </span>
      <Status of={shownAgentStatus(agent)} />
    </Link>
  ));
}

function Cost() {
  const { run, report, replaying } = useRun();
  return (
    <div className="grid grid-cols-1 gap-3 p-3.5">
      <div className="grid grid-cols-2 gap-2">
        <Figure label="Cost">{money(report) ?? 'Unknown'}</Figure>
        <Figure label="Tokens">{tokenCount(report)?.replace(' tokens', '') ?? 'Unknown'}</Figure>
      </div>
      {report.budgetUsd !== null && (
        <Gauge
          share={totalUsd(report) / report.budgetUsd}
          label="Budget"
          tone={run.budget.warned > 0 ? 'warn' : 'accent'}
        />
      )}
      <div className="flex items-center justify-between text-muted">
        {report.budgetUsd === null ? 'No budget' : `The budget is ${usd(report.budgetUsd)}`}
        {run.mode === 'active' && !replaying && (
          <Button kind="quiet" onClick={() => askForBudget(run.id, report.budgetUsd)}>
            Change
          </Button>
        )}
      </div>
      {report.models.map((use) => (
        <div key={use.model} className="flex flex-wrap justify-between gap-x-2 border-t pt-2">
          <span className="truncate">{use.model}</span>
          <span className="text-muted tabular-nums">{describeUse(use)}</span>
        </div>
      ))}
      <dl className="grid grid-cols-[1fr_auto] gap-x-2 gap-y-1 border-t pt-2 empty:hidden">
        {report.turns.flatMap((turn) => [
          <dt key={turn.cause} className="first-letter:uppercase">
            {TURN_CAUSE_LABELS[turn.cause]}
          </dt>,
          <dd key={`${turn.cause}:`} className="text-right text-muted tabular-nums">
            {dotted(plural(turn.prompts, 'prompt'), money(turn))}
          </dd>,
        ])}
      </dl>
    </div>
  );
}

function Alerts() {
  const { run, report, replaying } = useRun();
  const rows = [
    ...report.alerts,
    ...report.outages.map((outage) => ({
      severity: 'warning',
      text: `${describeOutage(outage)}: ${outage.detail}`,
    })),
  ];
  const stuck = report.tasks.filter(
    ({ status, archived }) => (status === 'failed' || status === 'blocked') && !archived,
  );
  if (rows.length + stuck.length + report.waitingFor.length === 0)
    return <Empty>There are no alerts or questions.</Empty>;
  return (
    <div className="divide-y">
      {report.waitingFor.map((question) => (
        <div key={question.id} className="grid grid-cols-1 gap-2 p-3.5">
          <QuestionText question={question} />
          {!replaying && <Answers question={{ ...question, runId: run.id }} />}
        </div>
      ))}
      {stuck.slice(0, MAX_ROWS).map(({ id, status, note }) => (
        <Link
          key={id}
          href={`/runs/${run.id}/tasks?${new URLSearchParams({ task: id })}`}
          className="row hover:bg-hover"
        >
          <Dot tone="bad" />{' '}
          <span className="line-clamp-3 min-w-0 break-words">
            {dotted(`${id} ${status === 'failed' ? 'failed' : 'is blocked'}`, note)}
          </span>
        </Link>
      ))}
      <Omitted count={stuck.length - MAX_ROWS} />
      {rows.slice(0, MAX_ROWS).map(({ severity, text }) => (
        <div key={text} className="row">
          <Dot tone={severity === 'critical' ? 'bad' : 'warn'} /> <span className="min-w-0 break-words">{text}</span>
        </div>
      ))}
      <Omitted count={rows.length - MAX_ROWS} />
    </div>
  );
}

function Activity() {
  const { run, history } = useRun();
  return (
    <>
      <ol className="py-1.5">
        {history.lines
          .slice(-MAX_ROWS)
          .reverse()
          .map(({ seq, at, text }) => (
            <li key={seq} className="row items-baseline py-0.5">
              <span className="w-10 shrink-0 text-muted text-xs tabular-nums">{clock(elapsedAt(run, at))}</span>
              <span className="line-clamp-2 min-w-0 break-words">{text}</span>
            </li>
          ))}
      </ol>
      <Omitted count={history.lines.length - MAX_ROWS} />
    </>
  );
}

function MessageCounts() {
  const pairs = messageCounts(useRun().run);
  if (pairs.length === 0) return <Empty>No messages: code has done the coordinating.</Empty>;
  const rows = pairs.slice(0, MAX_ROWS).map(({ from, to, count }) => (
    <div key={`${from} ${to}`} className="row">
      <span className="flex-1 truncate">
        {from} <span className="text-muted">to</span> {to}
      </span>
      <span className="w-16">
        <Gauge share={count / (pairs[0]?.count ?? 1)} label="Against the busiest pair" />
      </span>
      <span className="w-6 text-right text-muted tabular-nums">{count}</span>
    </div>
  ));
  return (
    <>
      {rows}
      <Omitted count={pairs.length - MAX_ROWS} />
    </>
  );
}

/** The control tab's panels by title, in their default order. */
export const PANELS: Record<string, ComponentType> = {
  Health,
  Graph: lazy(() => import('./minimap.tsx')),
  Fleet,
  Activity,
  Alerts,
  'Tokens and cost': Cost,
  Scorecards,
  'Who talks to whom': MessageCounts,
};
