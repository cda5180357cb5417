import { lines, listed, paragraphs, quote } from '../../core/base/text.ts';
import { type LongText, quoteOrAttach } from '../../core/prompts/attachments.ts';
import type { Background } from '../../core/prompts/background.ts';
import { explainFindings } from '../../core/prompts/evidence.ts';
import { quoteRequest } from '../../core/prompts/request.ts';
import { authorSummary, checksLine, taskStatement } from '../../core/prompts/tasks.ts';
import { renderCrewTurn } from '../../core/prompts/turn.ts';
import type { Agent, Turn } from '../../core/state/agent.ts';
import { openFindings, verdictsOf, workOf } from '../../core/state/attempt.ts';
import { attemptsOnModel } from '../../core/state/ladder.ts';
import { parallelTasks, type Run } from '../../core/state/run.ts';
import type { Verdict } from '../../core/state/submission.ts';
import { VERDICT_WORDS, verdictsDiffer } from '../../core/state/submission.ts';
import type { Task } from '../../core/state/task.ts';
import { maxRounds } from './state.ts';

/** All of the PRD that is outside its stories. */
const backgroundText = ({ prd }: Run): LongText => ({ id: 'prd', name: 'prd.md', text: prd?.background ?? '' });

const prdBackground = (run: Run): string | undefined =>
  run.prd?.background && `The rest of the PRD:\n${quoteOrAttach(run, backgroundText(run))}`;

const companionTexts = ({ prd }: Run): LongText[] =>
  (prd?.companions ?? []).map((companion, i) => ({ id: `beside${i + 1}`, ...companion }));

/** The texts that every agent is given, as files if they are long. */
export const prdLongTexts = (run: Run): LongText[] => [backgroundText(run), ...companionTexts(run)];

const companionFiles = (run: Run): string =>
  paragraphs(
    ...companionTexts(run).map((file) => `The user also gives you ${file.name}:\n${quoteOrAttach(run, file)}`),
  );

const WRITE_PRD =
  'Write the PRD first. Read what you need, then call `declare_tasks` once, with a task for each story: an id such as ' +
  'US-001, the role `developer`, a title, a description, `acceptance` criteria that can be checked, its `files`, and ' +
  '`dependsOn` where it needs the code of another. Keep each small enough for one agent, and leave out what is finished.';

const plannerBriefing = (run: Run, _planner: Agent, files: string | undefined): string =>
  paragraphs(
    `Up to ${parallelTasks(run)} stories run at once. ${checksLine(run)}`,
    `# The job\n\n${quoteRequest(run)}`,
    prdBackground(run),
    companionFiles(run),
    run.tasks.size === 0 && WRITE_PRD,
    files,
  );

export function renderPrdTurn(run: Run, agent: Agent, turn: Turn, background: Background): string {
  const { rounds = 0, tracked } = run.prd ?? {};
  return renderCrewTurn(run, agent, turn, background, {
    leadBriefing: plannerBriefing,
    forLead: `This is your turn ${rounds + 1} of ${maxRounds(run)}.`,
    forWorkers: paragraphs(prdBackground(run), companionFiles(run)),
    forAuthors: tracked && `Leave ${JSON.stringify(tracked)} as it is: the story is marked there when it lands.`,
  });
}

function reviewText({ by, verdict, feedback, criteria }: Verdict): string {
  const marked = (met: boolean) => criteria.flatMap((mark) => (mark.met === met ? [String(mark.index)] : []));
  const marks = [true, false].flatMap((met) =>
    marked(met).length > 0 ? [` Criteria ${met ? 'met' : 'not met'}: ${marked(met).join(', ')}.`] : [],
  );
  return lines(`${by} ${VERDICT_WORDS[verdict]}.${marks.join('')}`, feedback && quote(by, feedback));
}

/** Asks the planner to decide on a submission, and shows it all the reviews. */
export function referralPrompt(run: Run, task: Task): string {
  const { id } = task;
  const work = workOf(task);
  const findings = openFindings(task);
  const reviews = [...verdictsOf(task).values()].flatMap((review) => review ?? []);
  const marks = reviews.flatMap(({ criteria }) => criteria);
  const disputed = task.acceptance.flatMap((_, i) =>
    new Set(marks.flatMap(({ index, met }) => (index === i + 1 ? [met] : []))).size > 1 ? [String(i + 1)] : [],
  );
  return paragraphs(
    `# Decide on ${id}, submission ${attemptsOnModel(task).length} of ${run.settings.limits.attempts} at most`,
    task.referral && 'Your last turn decided nothing on it. If this one does not either, it waits for the user.',
    taskStatement(task),
    authorSummary(task),
    work?.files.length
      ? `\`git diff ${work.base.slice(0, 12)} ${work.commit.slice(0, 12)}\` shows the work: ${listed(work.files, 40)}.`
      : 'It changes no file.',
    ...(reviews.length > 0 ? reviews.map(reviewText) : ['It has no reviewers, so read the work yourself.']),
    findings.length > 0 &&
      `It alters what the tests demand. It lands only if a reviewer or the user accepts that:\n${explainFindings(findings)}`,
    verdictsDiffer(reviews) && 'The reviewers disagree on the verdict.',
    disputed.length > 0 && `They disagree on these criteria: ${disputed.join(', ')}.`,
    `Call \`direct\` with taskId ${JSON.stringify(id)}: APPROVE, EXECUTE with instructions, REVIEW or SKIP.`,
  );
}
