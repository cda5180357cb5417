import { Box, render, Static, Text, useInput, useStdout } from 'ink';
import { useEffect, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import { elapsedAt } from '../../core/state/breaks.ts';
import type { Run } from '../../core/state/run.ts';
import { questionText } from '../../views/questions.ts';
import { type Report, reportOf } from '../../views/report.ts';
import { stripControls } from '../output.ts';
import { Board } from './board.tsx';
import { type Answer, ignoringDoublePress, isLongRequest, Question } from './question.tsx';
import type { View } from './view.ts';

export interface Controls {
  answer(...args: Parameters<Answer>): Promise<unknown>;
  interrupt(): void;
}

type ScreenControls = Omit<Controls, 'answer'> & { answer: Answer };

const FRAME_MS = 120;

function Screen({
  run,
  report,
  log,
  controls,
}: {
  run: Run;
  report: Report;
  log: string[];
  controls?: ScreenControls;
}) {
  const [frame, setFrame] = useState(0);
  const { stdout } = useStdout();
  useEffect(() => {
    const timer = setInterval(() => setFrame((n) => n + 1), FRAME_MS);
    return () => clearInterval(timer);
  }, []);
  useInput((input, key) => key.ctrl && input === 'c' && controls?.interrupt(), { isActive: controls !== undefined });

  const [question] = report.waitingFor;
  // Stay shorter than the terminal, because Ink redraws the whole screen once its output is that tall.
  const rows = (stdout.rows || 24) - (question ? 12 : 4);
  return (
    <>
      <Static items={log}>
        {(line, index) => (
          <Text key={index} dimColor={!line.includes('Warning:')}>
            {stripControls(line)}
          </Text>
        )}
      </Static>
      {controls && (
        <Box flexDirection="column" marginTop={1}>
          <Board report={report} elapsedMs={elapsedAt(run, Date.now())} frame={frame} rows={rows} />
          {question ? (
            <Question
              key={question.id}
              question={question}
              more={report.waitingFor.length - 1}
              answer={controls.answer}
            />
          ) : (
            <Text dimColor>Ctrl-C stops the run and keeps all work</Text>
          )}
        </Box>
      )}
    </>
  );
}

/** A board of tasks and agents under a scrolling log. It draws on stderr, so stdout keeps only the result. */
export function liveView(given: Controls): View {
  let log: string[] = [];
  let shown: { run: Run; report: Report } | undefined;
  const app = render(null, { stdout: process.stderr, exitOnCtrlC: false, patchConsole: false });
  const controls: ScreenControls = {
    ...given,
    answer: ignoringDoublePress((...args) =>
      given.answer(...args).catch((error) => {
        log = [...log, `Warning: ${messageOf(error)}`];
        draw(controls);
      }),
    ),
  };
  const draw = (active?: ScreenControls) => shown && app.rerender(<Screen {...shown} log={log} controls={active} />);
  return {
    show(run, news) {
      const askedBefore = shown?.report.waitingFor[0]?.id;
      shown = { run, report: reportOf(run, { runDir: '', driven: true, now: Date.now() }) };
      if (news.length > 0) log = [...log, ...news];
      const [question] = shown.report.waitingFor;
      if (question && question.id !== askedBefore && isLongRequest(question)) {
        log = [...log, `${question.id}  ${questionText(question)}`];
      }
      draw(controls);
    },
    async close() {
      draw();
      const exited = app.waitUntilExit();
      app.unmount();
      await exited;
    },
  };
}
