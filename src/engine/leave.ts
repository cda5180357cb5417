import { nextQuestionId } from '../core/approvals/approval.ts';
import type { Agent } from '../core/crew/agent.ts';
import type { PermissionRequest } from '../core/permissions/request.ts';
import {
  askLeave,
  describeRequest,
  judged,
  policyFor,
  unattended,
  type Verdict,
  verdictOn,
} from '../core/permissions/verdicts.ts';
import { dirOf } from '../core/project.ts';
import { approvalsOf } from '../core/state.ts';
import type { Flight } from './flight.ts';
import { placeOf } from './perform.ts';
import type { Services } from './services.ts';

/**
 * Answers one request for permission, asking a person if need be and if one is there. While it waits, a rule stored
 * by another answer may settle it. Gives nothing if the request is taken back first.
 */
export async function seekLeave(
  flight: Flight,
  { host, preferences }: Services,
  agent: Agent,
  request: PermissionRequest,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const { run } = flight.ledger;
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
    while (!signal.aborted && !flight.closing) {
      const rules = stored();
      const judgement = await host.judge(placeOf(run, agent.id), request, policyFor(run, agent, rules));
      const alone = id === undefined ? !flight.attended || !agent.turn : !isOpen();
      const verdict = verdictOn(run, agent, what, judgement) ?? (alone ? unattended(judgement) : undefined);
      if (verdict) {
        flight.take(() => judged(run, agent, what, verdict, judgement.writes));
        return flight.failure ? undefined : verdict;
      }
      if (id === undefined) {
        id = nextQuestionId(run);
        flight.take(() => [askLeave(run, agent, what, judgement)]);
      }
      while (isOpen() && !signal.aborted && stored().length === rules.length) await flight.ledger.changed(signal);
    }
    return undefined;
  } finally {
    // When the run stops, the question stays for whoever comes next.
    if (id !== undefined && isOpen() && !flight.closing) {
      const withdrawn = { type: 'approval.closed', id, answer: 'withdrawn' } as const;
      flight.take(() => [withdrawn]);
    }
  }
}
