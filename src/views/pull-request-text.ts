import { clip, dotted, lines, listed, oneLine, paragraphs, plural } from '../core/base/text.ts';
import { money } from '../core/state/spend.ts';
import { JOINER } from './commit-text.ts';
import { describeTestCounts } from './evidence.ts';
import type { Report, TaskReport } from './report.ts';

// What Flightdeck writes on a forge. Whatever came from an agent, the user or an issue goes through `inert`.

const BEGIN = '<!-- flightdeck:begin -->';
const END = '<!-- flightdeck:end -->';
/** GitHub takes 65,536 characters, and the template needs room too. */
const MAX_CHARS = 50_000;
const MAX_TASKS = 100;

/** Puts an invisible character into whatever a forge would take for a mention, a reference or a link. */
const withoutReferences = (text: string): string =>
  text.replace(
    /[@#]|[!&%](?=[\d"])|:(?=\/\/)|(?<=\bwww)(?=\.)|(?<=\b(?:[Gg][Hh]|[A-Z][A-Z\d_]+))-(?=\d)/g,
    `$&${JOINER}`,
  );

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** One line that Markdown shows as it is. It is no list, heading or, on GitLab, command such as `/merge`. */
export const inert = (text: string, max = 300): string =>
  withoutReferences(oneLine(text, max))
    .replace(/[\\`*_[\]|~$]/g, '\\$&')
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? '')
    .replace(/^(?=[-+=/:]|\d+[.)])/, JOINER);

const quoted = (text: string, max: number) =>
  clip(text.trim(), max)
    .split(/\r\n?|\n/)
    .map((line) => `> ${inert(line, max)}`.trimEnd())
    .join('\n');

const code = (text: string) => `<code>${inert(text, 200)}</code>`;
const section = (title: string, ...parts: (string | false | undefined)[]) =>
  parts.some(Boolean) && paragraphs(`### ${title}`, lines(...parts));

export function titleOf(request: string): string {
  const [first = ''] = request.trim().split('\n');
  return withoutReferences(oneLine(first.replace(/^#+\s/, ''), 120));
}

export const isUnfinished = ({ status, checks }: Report): boolean => status !== 'done' || checks.status === 'red';

/** True for a story that its file had marked as done when the run began. */
const wasDoneBefore = ({ status, attempts }: TaskReport) => status === 'done' && attempts === 0;

const landedRow = ({ title, commit, summary }: TaskReport) =>
  `- ${dotted(`**${inert(title, 150)}**`, commit ?? 'no change', summary && inert(summary))}`;

const notDoneRow = ({ title, status, note }: TaskReport) =>
  `- ${dotted(`**${inert(title, 150)}**`, status.replace('_', ' '), note && inert(note))}`;

const testChangeRow = ({ title, tests }: TaskReport) =>
  tests?.acceptedBy &&
  `- **${inert(title, 150)}**: ${inert(dotted(tests.findings, listed(tests.changed)))}. Accepted by ${inert(tests.acceptedBy)}: ${inert(tests.reason ?? '')}`;

function checksRows({ checks, head }: Report): (string | false | undefined)[] {
  const commands = checks.commands.map(code).join(', ');
  const verdicts = {
    green: `Passed on ${checks.commit}: ${commands}`,
    red: `**Failed** on ${checks.commit}: ${inert(checks.note ?? '')}`,
    pending: `Not run yet on ${head}: ${commands}`,
    unchecked: `**Unchecked**: ${checks.note ?? 'no checks were configured or found'}`,
  };
  return [
    `- ${verdicts[checks.status]}`,
    checks.tests?.ranAfter !== undefined && `- ${describeTestCounts(checks.tests)}`,
    ...checks.flaky.map(({ command }) => `- Flaky, failing and then passing on the same files: ${code(command)}`),
  ];
}

function rows(tasks: TaskReport[], row: (task: TaskReport) => string): string[] {
  const more = tasks.length - MAX_TASKS;
  return [...tasks.slice(0, MAX_TASKS).map(row), ...(more > 0 ? [`- And ${plural(more, 'more task')}`] : [])];
}

/** Our part of the pull request's text. `issueLine` names the issue that the run came from. */
export function describeRun(report: Report, issueLine?: string): string {
  const { models } = report;
  const tasks = report.tasks.filter((task) => !wasDoneBefore(task));
  const landed = tasks.filter(({ status }) => status === 'done');
  const others = tasks.filter(({ status }) => status !== 'done');
  const text = paragraphs(
    issueLine,
    isUnfinished(report) && `**This work is unfinished:** ${landed.length} of ${plural(tasks.length, 'task')} done.`,
    section('Request', quoted(report.task, 6000)),
    section('Checks', ...checksRows(report)),
    section('Accepted changes to tests', ...landed.map(testChangeRow)),
    section('Failed, dropped or not done yet', ...rows(others, notDoneRow)),
    section('Tasks', ...rows(landed, landedRow)),
  );
  const cut = text.length > MAX_CHARS ? `${text.slice(0, text.lastIndexOf('\n', MAX_CHARS))}\n- And more` : text;
  const modelNames = inert(listed(models.map(({ model }) => model)));
  const footer = dotted(
    `Made by agents in Flightdeck run ${report.runId}`,
    modelNames,
    `Cost: ${(money(report) ?? 'unknown').replace('<', 'under ').replace('~', 'about ').replace(' (est.)', '')}`,
  );
  return paragraphs(BEGIN, cut, `<sub>${footer}</sub>`, END);
}

/** A new pull request's text: ours under the template's heading for a summary, or else above the template. */
export function withTemplate(ours: string, given: string): string {
  // GitLab would carry this line out.
  const template = given.replace(/^\/merge\b.*$/gim, '');
  const heading = /^#{1,6} .*\b(?:summary|description|overview|what|changes)\b.*$/im.exec(template);
  const before = template.slice(0, heading ? heading.index + heading[0].length : 0);
  const isInComment = before.lastIndexOf('<!--') > before.lastIndexOf('-->');
  return isInComment ? paragraphs(ours, template) : paragraphs(before, ours, template.slice(before.length).trim());
}

/** Replaces our part of a pull request's text, and keeps what people have written around it. */
export function withOurPart(body: string, ours: string): string {
  const [start, end] = [body.indexOf(BEGIN), body.lastIndexOf(END)];
  return start < 0 || end < start ? paragraphs(body, ours) : body.slice(0, start) + ours + body.slice(end + END.length);
}

/** The key in the hidden marker of an answer of ours. */
export const answerKeyIn = (text: string): string | undefined =>
  /^<!-- flightdeck:answer (\S+) -->\s*$/m.exec(text)?.[1];

function outcomeOf({ status, commit, summary, note }: TaskReport): string {
  if (status !== 'done') return paragraphs(`This was not dealt with (${status}).`, note && quoted(note, 2000));
  return paragraphs(commit ? `Dealt with in ${commit}.` : 'No change was made.', summary && quoted(summary, 4000));
}

/** The answer to comments, from the task that dealt with them. `urls` are given where it is not in their thread. */
export const answerText = (key: string, task: TaskReport, urls: string[]): string =>
  paragraphs(
    urls.length > 0 && `On ${urls.map((url, i) => `[comment ${i + 1}](<${encodeURI(url)}>)`).join(', ')}:`,
    outcomeOf(task),
    '<sub>Written by Flightdeck</sub>',
    `<!-- flightdeck:answer ${key} -->`,
  );
