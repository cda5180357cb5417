import { Box, Text } from 'ink';
import { clock, dotted, oneLine, plural } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import type { Report, TaskReport } from '../../views/report.ts';
import { shownAgentStatus, shownStatus } from '../../views/summary.ts';
import { stripControls } from '../output.ts';
import { RUN_COLOR, TASK_STYLE } from './format.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

const isInProgress = (task: TaskReport) => TASK_STYLE[shownStatus(task)].mark === '●';

/** Tasks with a lower rank are the last to be hidden. */
function rank(task: TaskReport): number {
  if (isInProgress(task) || shownStatus(task) === 'awaiting_approval') return 0;
  if (task.status === 'failed') return 1;
  return task.status === 'done' ? 3 : 2;
}

/** The tasks to show in `room` rows, in their original order. If some are hidden, one row is left free to say so. */
function visibleTasks(tasks: TaskReport[], room: number): TaskReport[] {
  const kept = new Set(tasks.toSorted((a, b) => rank(a) - rank(b)).slice(0, tasks.length > room ? room - 1 : room));
  return tasks.filter((task) => kept.has(task));
}

function Row(props: {
  mark: string;
  color: string;
  name: string;
  width: number;
  state: string;
  text: string;
  aside: string;
}) {
  return (
    <Box gap={1} paddingLeft={2}>
      <Box flexShrink={0}>
        <Text color={props.color}>{props.mark}</Text>
      </Box>
      <Box width={props.width + 1} flexShrink={0}>
        <Text wrap="truncate">{stripControls(props.name)}</Text>
      </Box>
      <Box width={10} flexShrink={0}>
        <Text color={props.color}>{props.state}</Text>
      </Box>
      <Text wrap="truncate">
        {stripControls(props.text)}
        <Text dimColor>{stripControls(`${props.text && '  '}${props.aside}`)}</Text>
      </Text>
    </Box>
  );
}

export function Board({
  report,
  elapsedMs,
  frame,
  rows,
}: {
  report: Report;
  elapsedMs: number;
  frame: number;
  rows: number;
}) {
  const spinner = SPINNER.charAt(frame % SPINNER.length);
  const crew = report.agents.filter(({ status }) => status !== 'completed' && status !== 'failed');
  const agents = crew
    .toSorted((a, b) => Number(a.status === 'idle') - Number(b.status === 'idle'))
    .slice(0, Math.max(1, Math.floor(rows / 3)));
  const tasks = visibleTasks(report.tasks, Math.max(2, rows - agents.length - 4));
  const width = Math.min(24, Math.max(...[...report.tasks, ...crew].map(({ id }) => id.length)));
  const done = report.tasks.filter(({ status }) => status === 'done').length;
  const facts = dotted(
    report.tasks.length > 0 ? `${done} of ${report.tasks.length} done` : 'planning',
    clock(elapsedMs),
    money(report),
    report.checks.status === 'unchecked' ? 'unchecked' : `checks ${report.checks.status}`,
  );
  return (
    <Box flexDirection="column" marginBottom={1}>
      <Text wrap="truncate">
        <Text bold color={RUN_COLOR[report.status]}>
          Run {report.runId}
        </Text>
        {`  ${facts}`}
      </Text>
      {tasks.map((task) => {
        const { mark, color, label } = TASK_STYLE[shownStatus(task)];
        const aside = dotted(
          task.attempts > 1 && `attempt ${task.attempts}`,
          money(task),
          task.note && oneLine(task.note, 200),
        );
        const row = { color, width, aside, name: task.id, state: label, text: oneLine(task.title, 60) };
        return <Row key={task.id} mark={isInProgress(task) ? spinner : mark} {...row} />;
      })}
      {tasks.length < report.tasks.length && (
        <Text dimColor>{`    and ${plural(report.tasks.length - tasks.length, 'more task')}`}</Text>
      )}
      <Box marginTop={report.tasks.length > 0 ? 1 : 0} flexDirection="column">
        {crew
          .filter((agent) => agents.includes(agent))
          .map((agent) => {
            const state = shownAgentStatus(agent);
            const idle = state === 'idle' || state === 'waiting';
            const aside = dotted(agent.provider, agent.model, money(agent));
            const row = { width, aside, name: agent.id, state, text: agent.taskId ?? '' };
            return <Row key={agent.id} mark={idle ? '·' : spinner} color={idle ? 'gray' : 'cyan'} {...row} />;
          })}
        {agents.length < crew.length && (
          <Text dimColor>{`    and ${plural(crew.length - agents.length, 'more agent')}`}</Text>
        )}
      </Box>
    </Box>
  );
}
