import { z } from 'zod';

export const capabilitySchema = z.enum(['code-review', 'architecture', 'delegation', 'testing', 'devops']);
export type Capability = z.infer<typeof capabilitySchema>;

/**
 * What each capability means. `substitutesFor` is a role whose jobs the holder may be given when it is idle. No
 * capability widens permissions.
 */
export const CAPABILITIES: Record<
  Capability,
  { rights: string; instructions: string; substitutesFor?: string; delegates?: true }
> = {
  'code-review': {
    rights: "you are given other agents' work to review",
    instructions:
      'In a review, look for wrong behaviour first, then for what is hard to read. Call `submit_review` through `command`.',
    substitutesFor: 'code-reviewer',
  },
  architecture: {
    rights: "you are given architects' tasks, and may delegate",
    instructions:
      'Settle interfaces before their users, choose the simplest design, and record trade-offs with `decision`.',
    substitutesFor: 'architect',
    delegates: true,
  },
  delegation: {
    rights: 'you may create agents and direct those below you',
    instructions:
      'Delegate only parts with files of their own. End your turn afterwards: your task comes back when they have landed.',
    delegates: true,
  },
  testing: {
    rights: "you are given testers' tasks",
    instructions: 'Test behaviour from outside, edge cases too, and see each new test fail before you make it pass.',
    substitutesFor: 'qa-tester',
  },
  devops: {
    rights: "you are given generalists' tasks",
    instructions: 'Keep builds and pipelines repeatable, pin versions, and put no secret in a file.',
    substitutesFor: 'generalist',
  },
};
