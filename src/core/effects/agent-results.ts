import type { Checkpoint, Prepared, Session } from '../base/outcomes.ts';
import { lines, listed, paragraphs } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { describeFailure, explainFailure } from '../prompts/feedback.ts';
import { folderInspected } from '../rules/late-changes.ts';
import { providerRefused } from '../rules/outages.ts';
import { ask } from '../rules/question.ts';
import { failTask } from '../rules/send-back.ts';
import { workCommitted } from '../rules/submission.ts';
import { endTurn, restartOrGiveUp } from '../rules/turn-end.ts';
import type { Agent } from '../state/agent.ts';
import { hasFault } from '../state/approval.ts';
import type { Run } from '../state/run.ts';
import { agentOf, taskOfAgent } from '../state/run.ts';
import type { EffectHandlers, PromptResult } from './effect.ts';

/** A failure that is nobody's work to mend, such as a full disk. The agent waits until a person has answered. */
const agentFault =
  (doing: string) =>
  (run: Run, { agentId }: { agentId: string }, message: string): Event[] =>
    hasFault(run, agentId)
      ? []
      : [ask(run, { kind: 'fault', of: agentId }, `Could not ${doing} ${agentId}: ${message}`)];

/**
 * A failed set-up fails the task only if the user configured it and the task has never started before. A detected
 * command is only a guess, and on a later start the agent may be the one to mend it.
 */
function prepared(run: Run, agent: Agent, { conflicts, setupFailure, commit }: Prepared): Event[] {
  const event: Event = { type: 'agent.prepared', agentId: agent.id, conflicts, setupFailure, commit };
  const task = agent.job?.kind === 'work' ? taskOfAgent(run, agent) : undefined;
  if (!setupFailure || !run.settings.workspace.setup || task?.starts !== 1 || task.phase !== 'working') return [event];
  const advice = 'If you retry the task, it starts even if set-up fails again.';
  return [
    event,
    ...failTask(run, task, describeFailure(setupFailure), paragraphs(explainFailure(setupFailure), advice)),
  ];
}

/** What a provider can't change in a live session is set by starting its process again. */
function modelChosen({ id: agentId, wishes: [wanted] }: Agent, session: Session | undefined): Event[] {
  const restart: Event = { type: 'agent.stopping', agentId };
  if (!session) return [restart];
  const switched: Event = { type: 'agent.switched', agentId, session };
  return wanted?.effort && !session.effort ? [switched, restart] : [switched];
}

function promptEnded(run: Run, agent: Agent, result: PromptResult, now: number): Event[] {
  const events = endTurn(run, agent, result.end, now, result);
  const finishedNormally = events.every((event) => event.type === 'turn.ended' && event.end.reason === 'finished');
  if (!result.reply || !finishedNormally) return events;
  return [...events, ...(run.kind.onReply?.(run, agent, result.reply) ?? [])];
}

function describeCheckpoint({ commit, files, left }: Checkpoint): string {
  return lines(
    files.length > 0 ? `Committed ${listed(files, 50)} as ${commit.slice(0, 7)}.` : 'There was nothing new to commit.',
    left.length > 0 && `Changed, but left out: ${listed(left, 50)}.`,
  );
}

export const agentHandlers = {
  prepare: {
    onResult: (run, { agentId }, result) => prepared(run, agentOf(run, agentId), result),
    onError: agentFault('prepare the worktree of'),
  },
  launch: {
    onResult(run, { agentId }, result, now) {
      if ('session' in result) return [{ type: 'agent.started', agentId, session: result.session }];
      const down: Event = { type: 'agent.down', agentId, detail: result.refusal.detail };
      return [down, ...providerRefused(run, agentOf(run, agentId), result.refusal, now)];
    },
    onError: (run, { agentId }, detail, now) => [
      { type: 'agent.down', agentId, detail },
      ...restartOrGiveUp(run, agentOf(run, agentId), detail, now),
    ],
  },
  choose: {
    onResult: (run, { agentId }, session) => modelChosen(agentOf(run, agentId), session),
    onError: (run, { agentId }) => modelChosen(agentOf(run, agentId), undefined),
  },
  prompt: {
    onResult: (run, { agentId }, result, now) => promptEnded(run, agentOf(run, agentId), result, now),
    onError: (run, { agentId }, detail, now) =>
      endTurn(run, agentOf(run, agentId), { reason: 'error', words: '', detail }, now),
  },
  cancel: { onResult: () => [], onError: agentFault('cancel the turn of') },
  halt: {
    onResult: (_run, { agentId }) => [{ type: 'agent.down', agentId }],
    onError: (_run, { agentId }) => [{ type: 'agent.down', agentId }],
  },
  commit: {
    onResult(run, { agentId }, committed) {
      const task = taskOfAgent(run, agentOf(run, agentId));
      return task ? workCommitted(run, task, agentId, committed) : [];
    },
    onError: agentFault('commit the work of'),
  },
  checkpoint: {
    onResult: (_run, { agentId }, made) => [
      { type: 'checkpoint.made', agentId, ok: true, text: describeCheckpoint(made) },
    ],
    onError: (_run, { agentId }, message) => [
      { type: 'checkpoint.made', agentId, ok: false, text: `Nothing was committed: ${message}` },
    ],
  },
  inspect: {
    onResult: (run, { agentId }, commit) => folderInspected(run, agentOf(run, agentId), commit),
    onError: agentFault('save the work of'),
  },
  save: {
    onResult: (_run, { agentId }) => [{ type: 'agent.saved', agentId }],
    onError: agentFault('save the work of'),
  },
  remove: {
    onResult: (_run, { agentId }) => [{ type: 'agent.cleared', agentId }],
    onError: (_run, { agentId }, left) => [{ type: 'agent.cleared', agentId, left }],
  },
} satisfies Partial<EffectHandlers>;
