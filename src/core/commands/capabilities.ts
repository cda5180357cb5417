import { z } from 'zod';
import { lines } from '../base/text.ts';
import { CAPABILITIES, capabilitySchema } from '../state/capabilities.ts';
import { command, done, refuse } from './command.ts';

const fields = {
  capability: z.preprocess((name) => (typeof name === 'string' ? name.trim().toLowerCase() : name), capabilitySchema),
  reason: z.string().max(4000).optional(),
};

export const capabilityCommands = [
  command({
    name: 'acquire_capability',
    description: 'Takes on the rights and instructions of a capability.',
    who: 'agents',
    fields,
    decide({ capability, reason }, { by, agent }) {
      if (agent?.capabilities.includes(capability)) refuse(`You have ${capability} already.`);
      const { rights, instructions } = CAPABILITIES[capability];
      return done(`From now on ${rights}. ${instructions}`, {
        type: 'capability.set',
        agentId: by,
        capability,
        held: true,
        reason,
      });
    },
  }),

  command({
    name: 'release_capability',
    description: 'Gives up a capability.',
    who: 'agents',
    fields,
    decide({ capability, reason }, { by, agent }) {
      if (!agent?.capabilities.includes(capability)) refuse(`You don't have ${capability}.`);
      return done(`${capability} and its instructions no longer apply.`, {
        type: 'capability.set',
        agentId: by,
        capability,
        held: false,
        reason,
      });
    },
  }),

  command({
    name: 'list_capabilities',
    description: 'Lists the capabilities, and which you hold.',
    who: 'anyone',
    fields: {},
    decide: (_, { agent }) =>
      done(
        lines(
          ...capabilitySchema.options.map(
            (name) => `${name}${agent?.capabilities.includes(name) ? ' (held)' : ''}: ${CAPABILITIES[name].rights}`,
          ),
        ),
      ),
  }),
];
