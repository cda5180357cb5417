import type { Question } from '../questions/answer.ts';
import { callOnQuestion } from '../questions/batch.ts';
import { answerDraftKey } from '../run/word-drafts.ts';
import { ask } from '../ui/ask.tsx';

/** Asks what should change, and has the stage before a gate done again with that. */
export const askForRedo = (gate: Question) =>
  ask({
    title: 'Redo the earlier stage',
    text: `This will ${gate.redo}. Then the gate asks you again, unless a checkpoint ends the run first.`,
    field: 'What should change',
    submitLabel: 'Redo',
    required: true,
    draftKeys: [answerDraftKey(gate)],
    send: (reason) => callOnQuestion(gate, 'redo', { reason }),
  });
