import { z } from 'zod';
import { nextQuestionId } from '../approvals/approval.ts';
import { tell } from '../crew/inbox.ts';
import type { Event } from '../events.ts';
import { checksSchema } from '../settings.ts';
import { oneLine } from '../text.ts';
import { command, done, findAgent, line, prose, USER } from './command.ts';

const MESSAGE_BYTES = 256 * 1024;

export const content = z
  .string()
  .min(1)
  .refine((text) => new TextEncoder().encode(text).length <= MESSAGE_BYTES, 'A message holds 256 KB at most');

export const peopleCommands = [
  command({
    name: 'decision',
    description: 'Records a choice for the user to see. With needsConfirmation it asks them; end your turn to wait.',
    who: 'anyone',
    fields: { title: line, rationale: prose.optional(), needsConfirmation: z.boolean().optional() },
    decide({ title, rationale = '', needsConfirmation }, { run, by }) {
      const id = nextQuestionId(run);
      const pending = needsConfirmation === true && by !== USER;
      const recorded: Event = { type: 'decision.recorded', id, by, title, rationale, pending };
      if (!pending) return done(`Recorded as ${id}.`, recorded);
      return done(
        `The user has been asked (${id}). Their answer comes as a message; until then it is not accepted.`,
        recorded,
        {
          type: 'approval.opened',
          id,
          subject: { kind: 'decision', agentId: by },
          summary: oneLine(`${by} proposes: ${title}${rationale && ` (${rationale})`}`, 2000),
        },
      );
    },
  }),

  command({
    name: 'set_checks',
    description: "Replaces the run's check commands, once the user agrees.",
    who: 'lead',
    fields: { checks: checksSchema, reason: prose.optional() },
    asks: ({ checks, reason }) =>
      `The lead asks to change the checks to ${JSON.stringify(checks)}${reason ? `: ${reason}` : '.'}`,
    decide: ({ checks }, { by }) =>
      done('The checks are changed.', { type: 'checks.set', commands: checks, open: false, by }),
  }),

  command({
    name: 'agent_message',
    description: "Sends a message, which is delivered when the receiver's turn ends.",
    who: 'user',
    addsWork: true,
    fields: { to: line, content },
    decide({ to, content }, { run, by }) {
      const agent = findAgent(run, to);
      return done(`Queued for ${agent.id}.`, tell(agent.id, content, 'now', by));
    },
  }),
];
