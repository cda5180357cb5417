import { z } from 'zod';
import { USER } from '../base/roles.ts';
import { checksSchema } from '../base/settings.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { nextQuestionId } from '../state/approval.ts';
import { hasLead } from '../state/run.ts';
import { command, done, line, prose, refuse } from './command.ts';

const LIMIT_WORDS = { agents: 'agents', parallelTasks: 'tasks at once' };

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
    name: 'request_limit_change',
    description: 'Changes how many agents, or how many tasks at once, the run may have, once the user agrees.',
    who: 'lead',
    fields: {
      limit: z.int().min(1).max(200),
      of: z.enum(['agents', 'parallelTasks']).optional(),
      reason: prose.optional(),
    },
    asks: ({ limit, of = 'agents', reason }) =>
      `The lead asks for a limit of ${limit} ${LIMIT_WORDS[of]}${reason ? `: ${reason}` : '.'}`,
    decide: ({ limit, of = 'agents' }) =>
      done(`The limit is ${limit} ${LIMIT_WORDS[of]}.`, { type: 'limit.set', of, limit }),
  }),

  command({
    name: 'activity',
    description: 'Adds a line to the log. It wakes nobody.',
    who: 'anyone',
    fields: { action: line, summary: z.string().max(4000) },
    decide: (fields, { by }) => done('Logged.', { type: 'activity.logged', by, ...fields }),
  }),

  ...[false, true].map((on) =>
    command({
      name: on ? 'resume_heartbeat' : 'halt_heartbeat',
      description: on
        ? 'Lets a stall nudge the lead again.'
        : 'Sends a stall straight to the user, without nudging the lead.',
      who: 'lead',
      fields: {},
      decide(_, { run }) {
        if (!hasLead(run)) refuse('This run has no lead to nudge, so a stall always comes to you.');
        if (run.lead.nudgesOff !== on) refuse(`Nudges are ${on ? 'on' : 'off'} already.`);
        return done(`Nudges are ${on ? 'on' : 'off'}.`, { type: 'heartbeat.set', on });
      },
    }),
  ),
];
