import { Box, Text, useInput } from 'ink';
import { useState } from 'react';
import { clip } from '../../core/base/text.ts';
import type { Report } from '../../views/report.ts';
import { inert } from '../output.ts';

export type Answer = (verb: 'approve' | 'reject', fields: { id: string; reason?: string; always?: boolean }) => unknown;

interface Props {
  question: Report['waitingFor'][number];
  more: number;
  answer: Answer;
}

export function Question({ question, more, answer }: Props) {
  const { id, always } = question;
  /** Defined while a reason for rejecting is being typed. */
  const [reason, setReason] = useState<string>();
  useInput((input, key) => {
    if (key.ctrl) return;
    if (reason === undefined) {
      if (input.toLowerCase() === 'y') answer('approve', { id });
      if (input.toLowerCase() === 'a' && always) answer('approve', { id, always: true });
      if (input.toLowerCase() === 'n') setReason('');
    } else if (key.escape) setReason(undefined);
    else if (key.return || /[\r\n]$/.test(input)) answer('reject', { id, reason: (reason + input).trim() });
    else if (key.backspace || key.delete) setReason([...reason].slice(0, -1).join(''));
    else setReason(reason + inert(input).replace(/\s/g, ' '));
  });

  return (
    <Box flexDirection="column" borderStyle="round" borderColor="yellow" paddingX={1}>
      <Text>
        <Text bold color="yellow">
          Waiting for you
        </Text>
        <Text dimColor>{`  ${question.id}${more > 0 ? `, and ${more} more` : ''}`}</Text>
      </Text>
      <Text>{inert(question.kind === 'permission' ? question.summary : clip(question.summary, 300))}</Text>
      {reason === undefined ? (
        <Text>
          <Text bold>y</Text> {question.approve}
          {'   '}
          <Text bold>n</Text> {question.reject}
          {always && (
            <>
              {'   '}
              <Text bold>a</Text> always allow {inert(clip(always.join(', '), 200))}
            </>
          )}
        </Text>
      ) : (
        <Text>
          Reason: {reason}
          <Text inverse> </Text>
          <Text dimColor>{'  Enter rejects, Esc goes back'}</Text>
        </Text>
      )}
    </Box>
  );
}
