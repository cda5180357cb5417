import { Box, type Key, Text, useInput } from 'ink';
import { useState } from 'react';
import { clip } from '../../core/base/text.ts';
import { questionText } from '../../views/questions.ts';
import type { Report } from '../../views/report.ts';
import { stripControls } from '../output.ts';

export type Answer = (
  verb: 'approve' | 'reject' | 'redo',
  fields: { id: string; reason?: string; always?: boolean },
) => unknown;

interface Props {
  question: Report['waitingFor'][number];
  /** How many other questions are waiting. */
  more: number;
  answer: Answer;
  /** Opens the plan in the user's editor. */
  editPlan(): void;
}

const ENTER_DOES = { approve: 'approves', reject: 'rejects', redo: 'has it done again' };

const DOUBLE_PRESS_MS = 500;

/** Drops an answer that comes right after another, since the second of two presses would meet the next question unread. */
export function ignoringDoublePress<Args extends unknown[]>(answer: (...args: Args) => unknown, now = Date.now) {
  let pressedAt = Number.NEGATIVE_INFINITY;
  return (...args: Args) => {
    const isRepeat = now() - pressedAt < DOUBLE_PRESS_MS;
    pressedAt = now();
    return isRepeat ? undefined : answer(...args);
  };
}

const MAX_LINES = 5;
const MAX_CHARS = 300;

/** True if a request would make the box too tall. The live view then prints it into the log above the board. */
export function isLongRequest(question: Props['question']): boolean {
  const text = questionText(question);
  if (question.kind === 'plan') return true;
  return question.request !== undefined && (text.length > MAX_CHARS || text.split('\n').length > MAX_LINES);
}

const shownText = (question: Props['question']) =>
  isLongRequest(question)
    ? `The ${question.kind === 'plan' ? 'plan' : 'request'} is printed in full above.`
    : clip(questionText(question), MAX_CHARS);

const Choice = ({ letter, text }: { letter: string; text: string }) => (
  <Text>
    <Text bold>{letter}</Text> {stripControls(text)}
  </Text>
);

export function Question({ question, more, answer, editPlan }: Props) {
  const { id, always, redo } = question;
  const isPlan = question.kind === 'plan';
  /** Defined while a reason is being typed. `verb` is the answer that it goes with. */
  const [reason, setReason] = useState<string>();
  const [verb, setVerb] = useState<keyof typeof ENTER_DOES>('reject');
  function askForReason(chosen: typeof verb): void {
    setVerb(chosen);
    setReason('');
  }

  function chooseAnswer(letter: string): void {
    if (letter === 'y') answer('approve', { id });
    if (letter === 'a' && always) answer('approve', { id, always: true });
    if (letter === 'e' && isPlan) editPlan();
    if (letter === 'm') askForReason('approve');
    if (letter === 'n') askForReason('reject');
    if (letter === 'r' && redo) askForReason('redo');
  }

  function submit(text: string): void {
    if (text || verb !== 'redo') answer(verb, { id, reason: text });
  }

  function editReason(typed: string, input: string, key: Key): void {
    if (key.escape) setReason(undefined);
    // Pasted text arrives as one input, which may end with the line break.
    else if (key.return || /[\r\n]$/.test(input)) submit((typed + input).trim());
    else if (key.backspace || key.delete) setReason([...typed].slice(0, -1).join(''));
    else setReason(typed + stripControls(input).replace(/\s/g, ' '));
  }

  useInput((input, key) => {
    if (key.ctrl) return;
    if (reason === undefined) chooseAnswer(input.toLowerCase());
    else editReason(reason, input, key);
  });

  return (
    <Box flexDirection="column" borderStyle="round" borderColor="yellow" paddingX={1}>
      <Text>
        <Text bold color="yellow">
          Waiting for you
        </Text>
        <Text dimColor>{`  ${question.id}${more > 0 ? `, and ${more} more` : ''}`}</Text>
      </Text>
      <Text>{stripControls(shownText(question))}</Text>
      {reason === undefined ? (
        <Box flexWrap="wrap" columnGap={3}>
          <Choice letter="y" text={question.approve} />
          <Choice letter="m" text="the same, with a note" />
          {isPlan && <Choice letter="e" text="edit, add or drop tasks" />}
          <Choice letter="n" text={question.reject} />
          {redo && <Choice letter="r" text={redo} />}
          {always && <Choice letter="a" text={`always allow ${clip(always.join(', '), 200)}`} />}
        </Box>
      ) : (
        <Text>
          {verb === 'approve' ? 'Note' : 'Reason'}: {reason}
          <Text inverse> </Text>
          <Text dimColor>{`  Enter ${ENTER_DOES[verb]}, Esc goes back`}</Text>
        </Text>
      )}
    </Box>
  );
}
