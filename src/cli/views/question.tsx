import { Box, type Key, Text, useInput } from 'ink';
import { useState } from 'react';
import { clip } from '../../core/base/text.ts';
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
      <Text>{stripControls(question.kind === 'permission' ? question.summary : clip(question.summary, 300))}</Text>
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
