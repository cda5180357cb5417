import { setTimeout as sleep } from 'node:timers/promises';
import { Box, render, Static, Text, useInput, useStdout } from 'ink';
import { useEffect, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import { elapsedAt } from '../../core/state/breaks.ts';
import { planStartsAt } from '../../core/state/plan-review.ts';
import type { Run } from '../../core/state/run.ts';
import { plannedTasks, planText } from '../../views/plan.ts';
import { describePullRequest } from '../../views/pull-request.ts';
import { questionText, withHiddenCharactersShown } from '../../views/questions.ts';
import { type Report, reportOf } from '../../views/report.ts';
import { stripControls } from '../output.ts';
import { PlanEditor, type SendCommand } from '../plan-editor.ts';
import { Board } from './board.tsx';
import { PlanOffer } from './plan-offer.tsx';
import { type Answer, ignoringDoublePress, isLongRequest, Question } from './question.tsx';
import type { View } from './view.ts';

export interface Controls {
  command: SendCommand;
  interrupt(): void;
}

interface ScreenControls {
  answer: Answer;
  holdPlan(): void;
  editPlan(): void;
  interrupt(): void;
}

/** A line of the log. Those that need no attention are dim. */
interface LogLine {
  text: string;
  isDim: boolean;
}

const FRAME_MS = 120;

function hintFor({ pullRequest }: Report): string {
  if (!pullRequest?.following) return 'Ctrl-C stops the run and keeps all work';
  return `Pull request: ${describePullRequest(pullRequest)}. Ctrl-C ends following and keeps all work`;
}

function Screen({
  run,
  report,
  log,
  controls,
}: {
  run: Run;
  report: Report;
  log: LogLine[];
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
  const startsAt = planStartsAt(run.planReview);
  // Stay shorter than the terminal, because Ink redraws the whole screen once its output is that tall.
  const rows = (stdout.rows || 24) - (question ? 12 : 4);
  return (
    <>
      <Static items={log}>
        {({ text, isDim }, index) => (
          <Text key={index} dimColor={isDim}>
            {stripControls(text)}
          </Text>
        )}
      </Static>
      {controls && (
        <Box flexDirection="column" marginTop={1}>
          <Board report={report} elapsedMs={elapsedAt(run, Date.now())} frame={frame} rows={rows} />
          {question && (
            <Question
              key={question.id}
              question={question}
              more={report.waitingFor.length - 1}
              answer={controls.answer}
              editPlan={controls.editPlan}
            />
          )}
          {!question && startsAt !== undefined && <PlanOffer startsAt={startsAt} hold={controls.holdPlan} />}
          {!question && <Text dimColor>{hintFor(report)}</Text>}
        </Box>
      )}
    </>
  );
}

/** What is too tall for the box under the board. `key` stays the same for as long as it need not be printed again. */
function longText(run: Run, { waitingFor: [question] }: Report): { key: string; text: string } | undefined {
  if (question ? question.kind === 'plan' : run.planReview?.offeredAt !== undefined) {
    const text = `\n${withHiddenCharactersShown(planText(run))}`;
    return { key: text, text };
  }
  if (!question || !isLongRequest(question)) return undefined;
  return { key: question.id, text: `${question.id}  ${questionText(question)}` };
}

/** A board of tasks and agents under a scrolling log. It draws on stderr, so stdout keeps only the result. */
export function liveView({ command, interrupt }: Controls): View {
  let log: LogLine[] = [];
  let shown: { run: Run; report: Report } | undefined;
  let printedKey: string | undefined;
  /** Set while the user's editor has the terminal. */
  let editing: Promise<void> | undefined;
  const app = render(null, { stdout: process.stderr, exitOnCtrlC: false, patchConsole: false });
  const planEditor = new PlanEditor(command);
  const draw = (active?: ScreenControls) => shown && app.rerender(<Screen {...shown} log={log} controls={active} />);

  function update(): void {
    if (editing || !shown) return;
    const long = longText(shown.run, shown.report);
    if (long && long.key !== printedKey) log = [...log, { text: long.text, isDim: false }];
    printedKey = long?.key;
    draw(controls);
  }

  function warn(error: unknown): void {
    log = [...log, { text: `Warning: ${messageOf(error)}`, isDim: false }];
    update();
  }

  function editPlan(): void {
    if (editing || !shown) return;
    const tasks = plannedTasks(shown.run).map(({ task }) => ({ ...task }));
    draw();
    // Ink gives up the keyboard and clears the board a moment after it is told to.
    editing = sleep(FRAME_MS)
      .then(() => planEditor.edit(tasks))
      .catch(warn)
      .finally(() => {
        editing = undefined;
        // The first key after the editor is no repeat of one from before it.
        controls.answer = newAnswer();
        update();
      });
  }

  const newAnswer = () => ignoringDoublePress((...args: Parameters<SendCommand>) => command(...args).catch(warn));
  const answer = newAnswer();
  const controls: ScreenControls = { answer, holdPlan: () => answer('hold_plan'), editPlan, interrupt };
  return {
    show(run, news) {
      shown = { run, report: reportOf(run, { runDir: '', driven: true, now: Date.now() }) };
      if (news.length > 0) log = [...log, ...news.map((text) => ({ text, isDim: !text.includes('Warning:') }))];
      update();
    },
    async close() {
      await editing;
      draw();
      const exited = app.waitUntilExit();
      app.unmount();
      await exited;
    },
  };
}
