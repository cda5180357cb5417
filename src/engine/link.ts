import type { Agent } from '../core/crew/agent.ts';
import { lossNoticed, usageNoticed } from '../core/run/notices.ts';
import type { AgentLink } from '../host/host.ts';
import type { Flight } from './flight.ts';
import type { Services } from './services.ts';

/** Joins one process of an agent to its run. */
export function linkTo(flight: Flight, { transcripts }: Services, { id, generation }: Agent): AgentLink {
  const { run } = flight.ledger;
  return {
    piece: (piece) => transcripts.add(run.id, id, piece),
    usage: (usage) => flight.take(() => usageNoticed(run, id, usage)),
    lost: (detail) => flight.take(() => lossNoticed(run, id, generation, detail)),
    call: async (tool, args) => flight.command(id, tool, args),
    permission: async (request) => request.kind === 'read',
  };
}
