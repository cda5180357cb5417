import { Box, Text } from 'ink';
import { oneLine, plural } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import type { Report, TaskReport } from '../../views/report.ts';
import { inert } from '../output.ts';
import { clock, dotted, RUN_COLOR, TASK_LOOK } from './format.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

const isMoving = ({ status }: TaskReport) => TASK_LOOK[status].mark === '●';

/** With too little room, what moves or needs attention stays, then what comes next. The order is kept. */
function fitting(tasks: TaskReport[], room: number): TaskReport[] {
  const weight = (task: TaskReport) =>
    isMoving(task) || task.status === 'awaiting_approval'
      ? 0
      : task.status === 'failed'
        ? 1
        : task.status === 'done'
          ? 3
          : 2;
  const kept = new Set(tasks.toSorted((a, b) => weight(a) - weight(b)).slice(0, tasks.length > room ? room - 1 : room));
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
        <Text wrap="truncate">{inert(props.name)}</Text>
      </Box>
      <Box width={10} flexShrink={0}>
        <Text color={props.color}>{props.state}</Text>
      </Box>
      <Text wrap="truncate">
        {inert(props.text)}
        <Text dimColor>{inert(`${props.text && '  '}${props.aside}`)}</Text>
      </Text>
    </Box>
  );
}

export function Board({ report, frame, rows }: { report: Report; frame: number; rows: number }) {
  const spinner = SPINNER.charAt(frame % SPINNER.length);
  const crew = report.agents.filter(({ status }) => status !== 'completed' && status !== 'failed');
  const agents = crew
    .toSorted((a, b) => Number(a.status === 'idle') - Number(b.status === 'idle'))
    .slice(0, Math.max(1, Math.floor(rows / 3)));
  const tasks = fitting(report.tasks, Math.max(2, rows - agents.length - 4));
  const width = Math.min(24, Math.max(...[...report.tasks, ...crew].map(({ id }) => id.length)));
  const done = report.tasks.filter(({ status }) => status === 'done').length;
  const facts = dotted(
    report.tasks.length > 0 ? `${done} of ${report.tasks.length} done` : 'planning',
    clock(Date.now() - Date.parse(report.startedAt)),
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
        const { mark, color, label } = TASK_LOOK[task.status];
        const aside = dotted(
          task.attempts > 1 && `attempt ${task.attempts}`,
          money(task),
          task.note && oneLine(task.note, 200),
        );
        const row = { color, width, aside, name: task.id, state: label, text: oneLine(task.title, 60) };
        return <Row key={task.id} mark={isMoving(task) ? spinner : mark} {...row} />;
      })}
      {tasks.length < report.tasks.length && (
        <Text dimColor>{`    and ${plural(report.tasks.length - tasks.length, 'more task')}`}</Text>
      )}
      <Box marginTop={report.tasks.length > 0 ? 1 : 0} flexDirection="column">
        {crew
          .filter((agent) => agents.includes(agent))
          .map((agent) => {
            const idle = agent.status === 'idle';
            const aside = dotted(agent.provider, agent.model, money(agent));
            const row = { width, aside, name: agent.id, state: agent.status, text: agent.taskId ?? '' };
            return <Row key={agent.id} mark={idle ? '·' : spinner} color={idle ? 'gray' : 'cyan'} {...row} />;
          })}
        {agents.length < crew.length && (
          <Text dimColor>{`    and ${plural(crew.length - agents.length, 'more agent')}`}</Text>
        )}
      </Box>
    </Box>
  );
}
