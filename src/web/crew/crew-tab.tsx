import { lazy, Suspense } from 'react';
import { Link } from 'wouter';
import { holdsAName, parseModelSpec } from '../../core/base/models.ts';
import { LEAD } from '../../core/base/roles.ts';
import { dotted } from '../../core/base/text.ts';
import { superiors } from '../../core/state/hierarchy.ts';
import { agentOf, isFinished } from '../../core/state/run.ts';
import { shownAgentStatus } from '../../views/summary.ts';
import { callCommand } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useRun } from '../run/context.ts';
import { ask } from '../ui/ask.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Menu, type MenuItem } from '../ui/menu.tsx';
import { Page, Status } from '../ui/primitives.tsx';
import { Tabs, tabsAt } from '../ui/tabs.tsx';
import { type AgentActivity, Phase, useAgentActivity } from './activity.tsx';
import { type AgentReport, Avatar, ContextGauge, modelOf, spendOf } from './agent-info.tsx';
import { GivenNotes } from './given-notes.tsx';
import { LocksAndTimers } from './locks-and-timers.tsx';
import { Workers } from './workers.tsx';

const Hierarchy = lazy(() => import('./hierarchy.tsx'));

function modelNamedIn(words: string) {
  const { model = '', effort } = parseModelSpec(words, []);
  if (!holdsAName(model)) throw new Error('Name a model, as in sonnet or sonnet:high.');
  return { model, effort };
}

function useAgentActions({ id: agentId, status, model }: AgentReport): MenuItem[] {
  const { run, replaying } = useRun();
  if (agentOf(run, agentId).ended || isFinished(run) || replaying) return [];
  const askThenSend = (
    label: string,
    question: Omit<Parameters<typeof ask>[0], 'title' | 'submitLabel'>,
    command: (words: string) => [string, object],
  ): MenuItem => ({
    label,
    async act() {
      async function send(words: string) {
        const answer = await callCommand(run.id, ...command(words));
        toast(answer.text);
        return answer;
      }
      await ask({ title: `${label}: ${agentId}`, submitLabel: label, ...question, send });
    },
  });
  const interrupt = askThenSend('Interrupt', { field: 'What should it know?', required: true }, (content) => [
    'interrupt',
    { to: agentId, content },
  ]);
  const terminate = askThenSend(
    'Terminate',
    { text: 'Agents below it end too. All work is kept.', field: 'Reason' },
    (reason) => ['terminate_agent', { agentId, reason }],
  );
  return [
    ...(status === 'running' ? [interrupt] : []),
    askThenSend('Restart', { text: 'It keeps its session and its files.' }, () => ['restart_agent', { agentId }]),
    askThenSend(
      'Change model',
      { field: 'Model, or model:effort', singleLine: true, value: model, required: true },
      (words) => ['set_model', { agentId, ...modelNamedIn(words) }],
    ),
    ...(agentId === LEAD ? [] : [terminate]),
  ];
}

function AgentRow({ agent, activity: { plan, tool, phase } }: { agent: AgentReport; activity: AgentActivity }) {
  const { run } = useRun();
  const depth = superiors(run, agentOf(run, agent.id)).length;
  return (
    <li className="py-(--row) pr-1.5" style={{ paddingLeft: `${0.875 + depth * 1.25}rem` }}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Avatar agent={agent} />
        <div className="min-w-0 flex-1 basis-32">
          <Link href={`/runs/${run.id}/chat/${agent.id}`} className="font-medium hover:underline">
            {agent.id}
          </Link>{' '}
          <Phase of={phase} />
          <div className="truncate text-muted text-xs">
            {dotted(modelOf(agent), agent.worker && `on ${agent.worker}`, agent.taskId, tool)}
          </div>
        </div>
        <div className="w-28 max-md:order-last max-md:ml-10 max-md:empty:hidden">
          <ContextGauge agent={agent} />
        </div>
        <div className="text-muted text-xs tabular-nums max-md:order-last md:w-48 md:text-right">{spendOf(agent)}</div>
        <div className="flex min-w-20 justify-end md:w-24">
          <Status of={shownAgentStatus(agent)} />
        </div>
        <div className="w-8">
          <Menu label={`Actions for ${agent.id}`} menuItems={useAgentActions(agent)} />
        </div>
      </div>
      {plan && (
        <details className="mt-1 ml-10 text-muted text-xs">
          <summary>
            Its plan: {plan.match(/^- \[x]/gm)?.length ?? 0} of {plan.split('\n').length} steps done
          </summary>
          <Markdown text={plan} />
        </details>
      )}
      <GivenNotes agentId={agent.id} className="mt-1 ml-10" />
    </li>
  );
}

export default function CrewTab({ view = 'list' }: { view?: string }) {
  const { run, report } = useRun();
  const activityOf = useAgentActivity();
  const descendantsOf = (parent?: string): AgentReport[] =>
    report.agents.filter((agent) => agent.parent === parent).flatMap((agent) => [agent, ...descendantsOf(agent.id)]);
  const tabs = <Tabs label="Views" tabs={tabsAt(`/runs/${run.id}/crew`, ['List', 'Canvas'])} current={view} />;
  if (view === 'canvas') {
    return (
      <>
        <div className="flex p-4">{tabs}</div>
        <Suspense>
          <Hierarchy />
        </Suspense>
      </>
    );
  }
  return (
    <Page wide>
      {tabs}
      <ul className="card divide-y">
        {descendantsOf().map((agent) => (
          <AgentRow key={agent.id} agent={agent} activity={activityOf(agent)} />
        ))}
      </ul>
      <Workers />
      <LocksAndTimers />
    </Page>
  );
}
