import { dirOf } from '../core/base/project.ts';
import type { Agent } from '../core/state/agent.ts';
import { nextQuestionId } from '../core/state/approval.ts';
import { approvalsOf } from '../core/state/run.ts';
import type { PermissionRequest } from '../permissions/request.ts';
import {
  askPermission,
  describeRequest,
  policyFor,
  unattendedVerdict,
  type Verdict,
  verdictEvents,
  verdictOn,
} from '../permissions/verdicts.ts';
import { placeOf } from './effect-context.ts';
import type { RunDriver } from './run-driver.ts';
import type { Services } from './services.ts';

/**
 * Answers one request for permission, asking a person if need be and if one is there. While it waits, a rule stored
 * by another answer may settle it. Gives nothing if the request is taken back first.
 */
export async function requestPermission(
  driver: RunDriver,
  { host, preferences }: Services,
  agent: Agent,
  request: PermissionRequest,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const { run } = driver.recorder;
  const what = describeRequest(request);
  const stored = () => preferences.rules(dirOf(run.project));
  // An agent on a worker asks again after the server has restarted.
  let id = approvalsOf(run).find(
    ({ subject, outlived }) =>
      agent.worker &&
      !outlived &&
      subject.kind === 'permission' &&
      subject.agentId === agent.id &&
      subject.what === what,
  )?.id;
  const isOpen = () => id !== undefined && run.approvals.has(id);
  try {
    while (!signal.aborted && !driver.closing) {
      const rules = stored();
      const judgement = await host.judge(placeOf(run, agent.id), request, policyFor(run, agent, rules));
      const alone = id === undefined ? !driver.attended || !agent.turn : !isOpen();
      const verdict = verdictOn(run, agent, what, judgement) ?? (alone ? unattendedVerdict(judgement) : undefined);
      if (verdict) {
        driver.take(() => verdictEvents(run, agent, what, verdict, judgement.writes));
        return driver.failure ? undefined : verdict;
      }
      if (id === undefined) {
        id = nextQuestionId(run);
        driver.take(() => [askPermission(run, agent, what, judgement)]);
      }
      while (isOpen() && !signal.aborted && stored().length === rules.length) await driver.recorder.changed(signal);
    }
    return undefined;
  } finally {
    // When the run stops, the question stays for whoever comes next.
    if (id !== undefined && isOpen() && !driver.closing) {
      const withdrawn = { type: 'approval.closed', id, answer: 'withdrawn' } as const;
      driver.take(() => [withdrawn]);
    }
  }
}
