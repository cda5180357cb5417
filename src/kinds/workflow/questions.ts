import { z } from 'zod';
import { listed, oneLine } from '../../core/base/text.ts';
import { GIVE_UP_RUN, type QuestionTypes } from '../../core/rules/question.ts';
import type { Subjects } from '../../core/state/approval.ts';
import { type Run, tasksOf } from '../../core/state/run.ts';
import { awaitsAnswer, recordDecision } from './checkpoints.ts';
import { answerGate, stagesToRedo } from './gates.ts';
import { passOnNote } from './messages.ts';
import { gateSummary } from './stages.ts';
import { firstUnfinishedStage, nodeOf } from './state.ts';

const schema = z.discriminatedUnion('kind', [
  /** A stage waits until a person lets it start. */
  z.object({ kind: z.literal('gate'), stageId: z.string() }),
  /** A node asks a person whether the run should go on. */
  z.object({ kind: z.literal('checkpoint'), taskId: z.string() }),
]);

declare module '../../core/state/approval.ts' {
  interface Subjects {
    workflow: z.infer<typeof schema>;
  }
}

/** Dropping a node is the only change to the nodes that leaves a gate's question open. */
const hasDroppedSince = (run: Run, time: number) =>
  tasksOf(run).some(({ phase, since }) => (phase === 'skipped' || phase === 'cancelled') && since >= time);

const types: Pick<QuestionTypes, Subjects['workflow']['kind']> = {
  gate: {
    choices({ stageId }, run) {
      const titles = stagesToRedo(run, stageId).map(({ title }) => `"${oneLine(title, 100)}"`);
      const stages = `${titles.length > 1 ? 'stages' : 'stage'} ${listed(titles)}`;
      const redo = titles.length > 0 ? `have the ${stages} done again` : undefined;
      return { approve: 'start the stage', reject: GIVE_UP_RUN, redo };
    },
    summary: (run, { stageId }, { at }) => (hasDroppedSince(run, at) ? gateSummary(run, stageId) : undefined),
    onAnswer: (run, { stageId }, answer) => answerGate(run, stageId, answer),
    isObsolete: (run, { stageId }) => firstUnfinishedStage(run)?.id !== stageId,
  },
  checkpoint: {
    choices: () => ({ approve: 'go on', reject: 'end the run here' }),
    onAnswer: (run, { taskId }, { approved, reason }) => [
      ...recordDecision(run, nodeOf(run, taskId), {
        decision: approved ? 'continue' : 'end',
        reason: reason ?? `The user ${approved ? 'approved' : 'rejected'} it.`,
      }),
      ...(approved ? passOnNote(run, reason, nodeOf(run, taskId)) : []),
    ],
    isObsolete: (run, { taskId }) => !awaitsAnswer(run, nodeOf(run, taskId)),
  },
};

export const workflowQuestions = { schema, types };
