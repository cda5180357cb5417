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
}

const ENTER_DOES = { approve: 'approves', reject: 'rejects', redo: 'has it done again' };

const DOUBLE_PRESS_MS = 500;

/** Drops an answer that comes right after another, since the second of two presses would meet the next question unread. */
export function ignoringDoublePress(answer: Answer, now = Date.now): Answer {
  let pressedAt = Number.NEGATIVE_INFINITY;
  return (...args) => {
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
  return question.request !== undefined && (text.length > MAX_CHARS || text.split('\n').length > MAX_LINES);
}

const shownText = (question: Props['question']) =>
  isLongRequest(question) ? 'The request is printed in full above.' : clip(questionText(question), MAX_CHARS);

export function Question({ question, more, answer }: Props) {
  const { id, always, redo } = question;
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
        <Text>
          <Text bold>y</Text> {question.approve}
          {'   '}
          <Text bold>m</Text> the same, with a note
          {'   '}
          <Text bold>n</Text> {question.reject}
          {redo && (
            <>
              {'   '}
              <Text bold>r</Text> {stripControls(redo)}
            </>
          )}
          {always && (
            <>
              {'   '}
              <Text bold>a</Text> always allow {stripControls(clip(always.join(', '), 200))}
            </>
          )}
        </Text>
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
