import { USER } from '../../core/base/roles.ts';
import { clip, lines, listed, oneLine, paragraphs } from '../../core/base/text.ts';
import { describeFindings } from '../../core/prompts/evidence.ts';
import {
  instructionsOf,
  requestedCommitMessage,
  submissionOf,
  submissionsOf,
  testAcceptanceOf,
} from '../../core/state/attempt.ts';
import { publicId } from '../../core/state/candidates.ts';
import type { Run } from '../../core/state/run.ts';
import { isTaken } from '../../core/state/takeover.ts';
import type { Task } from '../../core/state/task.ts';
import { mask } from '../../secrets/secrets.ts';
import { withoutForgeActions } from '../../views/commit-text.ts';

/** What the user has written that bears on the task, with the number of the issue that they named. */
function userWords(run: Run, task: Task): string {
  const submissions = submissionsOf(task);
  // When the user gives no summary, their submission repeats an agent's.
  const ofAgents = submissions.filter(({ by }) => by !== undefined).map(({ summary }) => summary);
  const own = submissions.filter(({ by }) => by === undefined);
  return lines(
    run.issue ? lines(`#${run.issue.number}`, run.issue.url, run.issue.userWords) : run.goal,
    task.by === USER && lines(task.title, task.description, ...task.acceptance),
    ...instructionsOf(task).map(({ by, text }) => by === USER && text),
    ...Array.from(run.posts.values(), ({ from, text }) => from === USER && text),
    ...own.map(({ summary, commitMessage }) => lines(!ofAgents.includes(summary) && summary, commitMessage)),
  );
}

/** The message of the commit that is made when a task is submitted. It lands with that message. */
export function commitMessage(run: Run, task: Task): string {
  const agent = task.agentId === undefined ? undefined : run.agents.get(task.agentId);
  const text =
    requestedCommitMessage(task) ??
    paragraphs(oneLine(task.title, 200), clip(mask(submissionOf(task)?.summary ?? ''), 4000));
  const trailers = lines(
    `Flightdeck-Task: ${publicId(task)}`,
    isTaken(task) && `Flightdeck-Agent: ${USER}`,
    agent && `Flightdeck-Agent: ${agent.id}`,
    agent && `Flightdeck-Model: ${oneLine(agent.session?.model ?? `${agent.provider} default`, 200)}`,
  );
  // Git takes a line of three dashes for the end of the message, and an indented line for no trailer.
  const body = text.replace(/[^\P{Cc}\n\t]/gu, '').replace(/^(?=---|Flightdeck-[\w-]+:)/gim, ' ');
  return `${paragraphs(withoutForgeActions(body.trim(), userWords(run, task)), trailers)}\n`;
}

/** The trailers that are added when a task lands. They say what it did to the tests, and who accepted that. */
export function trailersOnTests(run: Run, task: Task): string[] {
  const { precheck, testEvidence } = submissionOf(task) ?? {};
  if (!testEvidence) return [];
  const acceptance = testAcceptanceOf(task);
  const values = {
    'Tests-Run': precheck?.ranAfter !== undefined && `${precheck.ranBefore ?? 0} before, ${precheck.ranAfter} after`,
    'Tests-Changed': listed(testEvidence.changed, 20),
    'Tests-Finding': describeFindings(testEvidence.findings),
    'Tests-Accepted-By': acceptance && `${acceptance.by}: ${acceptance.reason}`,
  };
  const asked = lines(userWords(run, task), acceptance?.by === USER && acceptance.reason);
  return Object.entries(values).flatMap(([name, value]) =>
    value ? `Flightdeck-${name}: ${withoutForgeActions(oneLine(mask(value), 1000), asked)}` : [],
  );
}
