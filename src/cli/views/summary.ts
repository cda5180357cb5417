import { describeSandbox } from '../../core/base/sandbox.ts';
import { clock, dotted, lines, listed, oneLine, paragraphs, plural } from '../../core/base/text.ts';
import { runIdOfQuestion } from '../../core/state/approval.ts';
import { describeUse, money, tokenCount, usd } from '../../core/state/spend.ts';
import { awaitsLandingAgain, canRetryRun } from '../../views/actions.ts';
import { describeCandidate } from '../../views/candidates.ts';
import { describeTestCounts, TURN_CAUSE_LABELS } from '../../views/evidence.ts';
import { describeOutage } from '../../views/outages.ts';
import { describePullRequest } from '../../views/pull-request.ts';
import { questionText } from '../../views/questions.ts';
import type { Report, TaskReport } from '../../views/report.ts';
import { shownStatus } from '../../views/summary.ts';
import { type Paint, stripControls } from '../output.ts';
import { RUN_COLOR, TASK_STYLE } from './format.ts';

const HEADLINE = {
  running: 'is running',
  done: 'is done',
  failed: 'failed',
  waiting: 'waits for you',
  stopped: 'is stopped',
};

/** The command as this user typed it, for the suggested next steps. */
const PROGRAM = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'flightdeck';

const indent = (text: string, by = 2) => stripControls(text).replace(/^(?=.)/gm, ' '.repeat(by));

/** Where to look for the cause and the work of a task that is not done. */
function unfinishedDetails({ note, branch, log }: TaskReport): string {
  return lines(note, branch && `work is on ${branch}`, log && `log: ${log}`);
}

function acceptedTests({ tests }: TaskReport): string | undefined {
  if (!tests?.acceptedBy) return undefined;
  return lines(
    `${tests.findings}${tests.changed.length > 0 ? `; changed ${listed(tests.changed)}` : ''}`,
    `accepted by ${tests.acceptedBy}: ${oneLine(tests.reason ?? '', 300)}`,
  );
}

function taskRow(task: TaskReport, idWidth: number, paint: Paint): string {
  const { mark, color, label } = TASK_STYLE[task.disputed ? 'awaiting_approval' : shownStatus(task)];
  const done = task.status === 'done' && !task.disputed;
  const state = task.disputed ? 'disputed' : (task.commit?.slice(0, 7) ?? label);
  const facts = dotted(
    done && stripControls(task.note ?? ''),
    task.attempts > 1 && plural(task.attempts, 'attempt'),
    task.escalations && stripControls(`moved up to ${task.escalations.at(-1)?.model}`),
    money(task),
  );
  const details = lines(
    !done && unfinishedDetails(task),
    done && acceptedTests(task),
    ...(task.candidates ?? []).map(describeCandidate),
  );
  const columns = [
    `${paint(color, mark)} ${stripControls(task.id).padEnd(idWidth)}`,
    paint(done ? 'dim' : color, state.padEnd(9)),
    stripControls(oneLine(task.title, 72)),
  ];
  return lines(
    `  ${columns.join('  ')}${facts && paint('dim', `  ${facts}`)}`,
    details && paint('dim', indent(details, 6)),
  );
}

function taskRows(tasks: TaskReport[], paint: Paint): string {
  const idWidth = Math.min(28, Math.max(...tasks.map(({ id }) => id.length)));
  return lines(...tasks.map((task) => taskRow(task, idWidth, paint)));
}

function checksLine({ checks }: Report, paint: Paint): string {
  if (checks.status === 'unchecked')
    return `${paint('yellow', 'unchecked')}: ${checks.note ?? 'no checks were configured or found'}`;
  if (checks.status === 'red')
    return `${paint('red', 'red')}: ${stripControls(`${checks.note}\n        log: ${checks.log}`)}`;
  return `${checks.status === 'green' ? paint('green', 'green') : 'not run yet'}: ${stripControls(checks.commands.join(', '))}`;
}

const usageLines = ({ models, budgetUsd }: Report): string[] => [
  ...models.filter((use) => money(use) ?? tokenCount(use)).map((use) => dotted(use.model, describeUse(use))),
  ...(budgetUsd === null ? [] : [`the budget is ${usd(budgetUsd)}`]),
];

/** The lines on tests, flaky checks and prompts, each with its heading. */
function evidenceLines({ checks: { tests, flaky, commands }, turns }: Report): [heading: string, text: string][] {
  const rows: [string, string][] = flaky.map(({ command, log }) => ['Flaky ', `${oneLine(command, 200)}, log: ${log}`]);
  if (tests && commands.length > 0) rows.unshift(['Tests ', tests.note ?? describeTestCounts(tests)]);
  for (const [index, turn] of turns.entries()) {
    const text = dotted(TURN_CAUSE_LABELS[turn.cause], plural(turn.prompts, 'prompt'), money(turn));
    rows.push([index === 0 ? 'Turns ' : '      ', text]);
  }
  return rows;
}

function outageLines({ status, outages }: Report, paint: Paint): string | undefined {
  if (outages.length === 0 || status === 'done' || status === 'failed') return undefined;
  return lines(paint('bold', 'Providers'), ...outages.map((outage) => indent(describeOutage(outage))));
}

type Step = [command: string, purpose: string];

function answerSteps({ id, kind, taskId, approve, reject, redo, always }: Report['waitingFor'][number]): Step[] {
  if (kind === 'takeover') {
    const task = `${stripControls(taskId ?? '')} --run ${runIdOfQuestion(id)}`;
    return [
      [`submit ${task}`, approve],
      [`hand-back ${task}`, reject],
    ];
  }
  const steps: Step[] = [[`approve ${id}`, approve]];
  if (always) steps.push([`approve ${id} --always`, `allow ${stripControls(always.join(', '))} from now on`]);
  if (kind === 'plan') {
    steps.push([`command ${runIdOfQuestion(id)} edit_task '{…}'`, 'change a task; also add_task and skip_task']);
  }
  if (kind === 'pick') {
    steps.push([`command ${runIdOfQuestion(id)} pick_candidate '{"taskId":"…"}'`, 'go on with another one']);
  }
  if (redo) steps.push([`redo ${id} --reason "…"`, stripControls(redo)]);
  steps.push([`reject ${id} --reason "…"`, reject]);
  return steps;
}

function stepAfterFailure(runId: string, tasks: TaskReport[]): Step {
  if (canRetryRun(tasks)) return [`resume ${runId} --retry`, 'try again what failed or was cancelled'];
  if (tasks.some(awaitsLandingAgain)) return [`resume ${runId}`, 'land the missing work again'];
  return [`send ${runId} "…"`, 'tell the lead how to go on'];
}

function pullRequestSteps({ runId, head, pullRequest }: Report, canPush: boolean): Step[] {
  if (!pullRequest?.url) return canPush ? [[`pr ${runId}`, 'push it and open a pull request']] : [];
  const { state, pushed, following } = pullRequest;
  if (state === 'merged' || state === 'closed') return [];
  if (pushed !== head && !following) return [[`pr ${runId}`, 'push it and update the pull request']];
  return [[`pr ${runId} --follow`, "act on the pull request's CI and reviews"]];
}

function pullRequestLines({ pullRequest }: Report): string {
  const text = pullRequest ? lines(dotted(pullRequest.url, describePullRequest(pullRequest)), pullRequest.trouble) : '';
  return indent(text, 8).trimStart();
}

/** Whether the run has ended with work that the user can take. */
export const hasResult = ({ status, head, base }: Report): boolean =>
  head !== base && (status === 'done' || status === 'failed');

function nextSteps(report: Report, canPush: boolean): Step[] {
  const { runId, status, head, base, waitingFor, tasks, pullRequest } = report;
  const steps = waitingFor.flatMap(answerSteps);
  if (status === 'waiting' || status === 'stopped')
    steps.push([`resume ${runId}`, status === 'waiting' ? 'then go on' : 'go on']);
  if (status === 'running') steps.push([`stop ${runId}`, 'stop it, keeping all work']);
  if (status === 'failed') steps.push(stepAfterFailure(runId, tasks));
  if (head !== base) steps.push([`diff ${runId}`, 'see what landed']);
  const isMerged = pullRequest?.state === 'merged' && pullRequest.pushed === head;
  if (hasResult(report) && !isMerged)
    steps.push([`apply ${runId}`, 'merge it into your current branch'], ...pullRequestSteps(report, canPush));
  return steps;
}

/** The report for a terminal: what landed, what didn't and why, and what to type next. `pr` is offered only with `canPush`. */
export function summarize(report: Report & { simulation?: boolean }, paint: Paint, canPush = false): string {
  const { tasks, status, waitingFor } = report;
  const done = tasks.filter((task) => task.status === 'done').length;
  const disputed = tasks.filter((task) => task.disputed).length;
  const facts = dotted(
    tasks.length > 0 && `${done} of ${plural(tasks.length, 'task')} done`,
    disputed > 0 && `${disputed} disputed`,
    clock(report.elapsedMs),
    money(report),
  );
  const steps = report.simulation ? [] : nextSteps(report, canPush);
  const width = Math.max(...steps.map(([command]) => command.length));
  const hasBranch = report.base !== '';
  const heading = (text: string) => paint('bold', text);
  return paragraphs(
    lines(
      `${paint(['bold', RUN_COLOR[status]], `${report.simulation ? 'Simulation' : 'Run'} ${report.runId} ${HEADLINE[status]}`)}  ${facts}`,
      report.reason && stripControls(report.reason),
    ),
    tasks.length > 0 && taskRows(tasks, paint),
    lines(
      hasBranch && `${heading('Branch')}  ${report.branch} in ${stripControls(report.project)}`,
      hasBranch && `${heading('Checks')}  ${checksLine(report, paint)}`,
      report.pullRequest && `${heading('PR    ')}  ${pullRequestLines(report)}`,
      `${heading('Sandbox')} ${describeSandbox(report.sandbox)}`,
      ...evidenceLines(report).map(([name, text]) => `${heading(name)}  ${stripControls(text)}`),
      report.kind !== 'crew' && `${heading('Files ')}  ${stripControls(report.runDir)}`,
      ...usageLines(report).map((text, i) => `${i === 0 ? heading('Usage ') : '      '}  ${stripControls(text)}`),
    ),
    report.summary && lines(heading('The lead says'), indent(report.summary.trim())),
    outageLines(report, paint),
    report.alerts.length > 0 && lines(heading('Alerts'), ...report.alerts.map(({ text }) => indent(text))),
    waitingFor.length > 0 &&
      lines(heading('Waiting for you'), ...waitingFor.map((each) => indent(`${each.id}  ${questionText(each)}`))),
    steps.length > 0 &&
      lines(
        heading('Next'),
        ...steps.map(([command, what]) => `  ${PROGRAM} ${command.padEnd(width)}  ${paint('dim', `# ${what}`)}`),
      ),
  );
}
