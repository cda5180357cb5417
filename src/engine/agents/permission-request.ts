import { dirOf } from '../../core/base/project.ts';
import type { Agent } from '../../core/state/agent.ts';
import { nextQuestionId } from '../../core/state/approval.ts';
import type { Run } from '../../core/state/run.ts';
import { approvalsOf } from '../../core/state/run.ts';
import type { Judgement } from '../../permissions/policy.ts';
import type { PermissionRequest } from '../../permissions/request.ts';
import {
  askPermission,
  describeRequest,
  policyFor,
  unattendedVerdict,
  type Verdict,
  verdictEvents,
  verdictOn,
} from '../../permissions/verdicts.ts';
import { placeOf } from '../effects/effect-context.ts';
import type { RunDriver } from '../run-driver.ts';
import type { Services } from '../services.ts';

/** An agent on a worker repeats its request after the server has restarted, and the question may still be open. */
function earlierQuestionId(run: Run, agent: Agent, what: string): string | undefined {
  if (!agent.worker) return undefined;
  return approvalsOf(run).find(
    ({ subject, outlived }) =>
      !outlived && subject.kind === 'permission' && subject.agentId === agent.id && subject.what === what,
  )?.id;
}

/** Whether no answer can come from a person: the question has been closed, or there is nobody to put it to. */
function isUnanswerable(driver: RunDriver, agent: Agent, questionId: string | undefined): boolean {
  if (questionId !== undefined) return !driver.recorder.run.approvals.has(questionId);
  return !driver.attended || !agent.turn;
}

/** When the driver is closing, the question stays open, to be answered before the run is resumed. */
function withdrawIfOpen(driver: RunDriver, id: string | undefined): void {
  if (id === undefined || driver.closing || !driver.recorder.run.approvals.has(id)) return;
  driver.update(() => [{ type: 'approval.closed', id, answer: 'withdrawn' }]);
}

async function waitWhile(driver: RunDriver, signal: AbortSignal, condition: () => boolean): Promise<void> {
  while (!signal.aborted && condition()) await driver.recorder.nextChange(signal);
}

/**
 * Answers one request for permission, asking a person if that is needed and one is there. While it waits, a rule that
 * is stored with another answer may decide it. Just after a restart, it gives an open page time to reconnect. Returns
 * undefined if the request is cancelled or the driver closes.
 */
export async function requestPermission(
  driver: RunDriver,
  { host, preferences, watchers }: Services,
  agent: Agent,
  request: PermissionRequest,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const { run } = driver.recorder;
  const what = describeRequest(request);
  const storedRules = () => preferences.rules(dirOf(run.project));
  let questionId = earlierQuestionId(run, agent, what);
  const isOpen = () => questionId !== undefined && run.approvals.has(questionId);
  const verdictFor = (judgement: Judgement) =>
    verdictOn(run, agent, what, judgement) ??
    (isUnanswerable(driver, agent, questionId) ? unattendedVerdict(judgement) : undefined);
  const mayYetBeAttended = () => !driver.attended && !driver.closing && watchers.expectsReconnect;
  try {
    while (!signal.aborted && !driver.closing) {
      const rules = storedRules();
      const judgement = await host.judge(placeOf(run, agent.id), request, policyFor(run, agent, rules));
      const verdict = verdictFor(judgement);
      if (verdict?.by === 'unattended' && mayYetBeAttended()) {
        await waitWhile(driver, signal, mayYetBeAttended);
        continue;
      }
      if (verdict) {
        driver.update(() => verdictEvents(run, agent, what, verdict, judgement.writes));
        return driver.failure ? undefined : verdict;
      }
      if (questionId === undefined) {
        questionId = nextQuestionId(run);
        driver.update(() => [askPermission(run, agent, what, judgement)]);
      }
      await waitWhile(driver, signal, () => isOpen() && storedRules().length === rules.length);
    }
    return undefined;
  } finally {
    withdrawIfOpen(driver, questionId);
  }
}
