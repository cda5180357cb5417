import { lines, oneLine, paragraphs, plural } from '../../core/base/text.ts';
import { money, tokenCount, usd } from '../../core/state/spend.ts';
import type { Report, TaskReport } from '../../views/report.ts';
import { inert, type Paint } from '../output.ts';
import { clock, dotted, RUN_COLOR, TASK_LOOK } from './format.ts';

const HEADLINE = {
  running: 'is running',
  done: 'is done',
  failed: 'failed',
  waiting: 'waits for you',
  stopped: 'is stopped',
};

/** The command as this user types it. */
const PROGRAM = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'flightdeck';

const indent = (text: string, by = 2) => inert(text).replace(/^(?=.)/gm, ' '.repeat(by));

function taskRows(tasks: TaskReport[], paint: Paint): string {
  const width = Math.min(28, Math.max(...tasks.map(({ id }) => id.length)));
  const rows = tasks.map((task) => {
    const { mark, color, label } = TASK_LOOK[task.disputed ? 'awaiting_approval' : task.status];
    const done = task.status === 'done' && !task.disputed;
    const state = task.disputed ? 'disputed' : (task.commit?.slice(0, 7) ?? label);
    const facts = dotted(
      done && inert(task.note ?? ''),
      task.attempts > 1 && plural(task.attempts, 'attempt'),
      money(task),
    );
    const kept = !done && task.branch && `work is on ${task.branch}`;
    const details = done ? '' : lines(task.note, kept, task.log && `log: ${task.log}`);
    return lines(
      `  ${paint(color, mark)} ${inert(task.id).padEnd(width)}  ${paint(done ? 'dim' : color, state.padEnd(9))}  ` +
        `${inert(oneLine(task.title, 72))}${facts && paint('dim', `  ${facts}`)}`,
      details && paint('dim', indent(details, 6)),
    );
  });
  return lines(...rows);
}

function checksLine({ checks }: Report, paint: Paint): string {
  if (checks.status === 'unchecked')
    return `${paint('yellow', 'unchecked')}: ${checks.note ?? 'no checks were configured or found'}`;
  if (checks.status === 'red') return `${paint('red', 'red')}: ${inert(`${checks.note}\n        log: ${checks.log}`)}`;
  return `${checks.status === 'green' ? paint('green', 'green') : 'not run yet'}: ${inert(checks.commands.join(', '))}`;
}

const usageLines = ({ models, budgetUsd }: Report): string[] => [
  ...models
    .filter((use) => money(use) ?? tokenCount(use))
    .map((use) => dotted(use.model, tokenCount(use), money(use) ?? 'cost unknown')),
  ...(budgetUsd === null ? [] : [`the budget is ${usd(budgetUsd)}`]),
];

function nextSteps({ runId, status, head, base, waitingFor, tasks }: Report): [string, string][] {
  const steps: [string, string][] = waitingFor.flatMap(({ id, approve, reject, always }): [string, string][] => [
    [`approve ${id}`, approve],
    ...(always
      ? [[`approve ${id} --always`, `allow ${inert(always.join(', '))} from now on`] as [string, string]]
      : []),
    [`reject ${id} --reason "…"`, reject],
  ]);
  if (status === 'waiting' || status === 'stopped')
    steps.push([`resume ${runId}`, status === 'waiting' ? 'then go on' : 'go on']);
  if (status === 'running') steps.push([`stop ${runId}`, 'stop it, keeping all work']);
  if (status === 'failed' && tasks.some((task) => task.status === 'failed')) {
    steps.push([`resume ${runId} --retry`, 'give the failed tasks new attempts']);
  }
  if (head !== base) steps.push([`diff ${runId}`, 'see what landed']);
  if (head !== base && (status === 'done' || status === 'failed'))
    steps.push([`apply ${runId}`, 'merge it into your current branch']);
  return steps;
}

/** What landed, what didn't and why, and what to type next. */
export function summarize(report: Report & { simulation?: boolean }, paint: Paint): string {
  const { tasks, status, waitingFor } = report;
  const done = tasks.filter((task) => task.status === 'done').length;
  const disputed = tasks.filter((task) => task.disputed).length;
  const facts = dotted(
    tasks.length > 0 && `${done} of ${plural(tasks.length, 'task')} done`,
    disputed > 0 && `${disputed} disputed`,
    clock((status === 'running' ? Date.now() : Date.parse(report.updatedAt)) - Date.parse(report.startedAt)),
    money(report),
  );
  const steps = report.simulation ? [] : nextSteps(report);
  const width = Math.max(...steps.map(([command]) => command.length));
  const branched = report.base !== '';
  const heading = (text: string) => paint('bold', text);
  return paragraphs(
    lines(
      `${paint(['bold', RUN_COLOR[status]], `${report.simulation ? 'Simulation' : 'Run'} ${report.runId} ${HEADLINE[status]}`)}  ${facts}`,
      report.reason && inert(report.reason),
    ),
    tasks.length > 0 && taskRows(tasks, paint),
    lines(
      branched && `${heading('Branch')}  ${report.branch} in ${inert(report.project)}`,
      branched && `${heading('Checks')}  ${checksLine(report, paint)}`,
      report.kind !== 'crew' && `${heading('Files ')}  ${inert(report.runDir)}`,
      ...usageLines(report).map((text, i) => `${i === 0 ? heading('Usage ') : '      '}  ${inert(text)}`),
    ),
    report.summary && lines(heading('The lead says'), indent(report.summary.trim())),
    report.alerts.length > 0 && lines(heading('Alerts'), ...report.alerts.map(({ text }) => indent(text))),
    waitingFor.length > 0 &&
      lines(heading('Waiting for you'), ...waitingFor.map(({ id, summary }) => indent(`${id}  ${summary}`))),
    steps.length > 0 &&
      lines(
        heading('Next'),
        ...steps.map(([command, what]) => `  ${PROGRAM} ${command.padEnd(width)}  ${paint('dim', `# ${what}`)}`),
      ),
  );
}
