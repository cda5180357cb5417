import { z } from 'zod';
import { isReviewer, LEAD } from '../base/roles.ts';
import { lines } from '../base/text.ts';
import { parseReviewer } from '../state/roster.ts';
import type { Run } from '../state/run.ts';
import type { Command } from './command.ts';
import { command, done, findCommand, line, mayCall } from './command.ts';

const OMITTED_KEYWORDS = [
  '$schema',
  'maxLength',
  'minLength',
  'maxItems',
  'minItems',
  'maximum',
  'additionalProperties',
];

/**
 * A command's fields as JSON Schema. Size limits are left out, because they are rarely reached and cost every agent
 * tokens.
 */
export const fieldsOf = ({ schema }: Command): { type: 'object' } & Record<string, unknown> =>
  JSON.parse(
    JSON.stringify(z.toJSONSchema(schema), (key, value) => (OMITTED_KEYWORDS.includes(key) ? undefined : value)),
  );

export const help = command({
  name: 'help',
  description: 'Lists the commands you may use, or gives the fields of one.',
  who: 'anyone',
  fields: { name: line.optional() },
  decide({ name }, { run, agent }) {
    if (name === undefined) {
      const open = run.kind.commands.filter((entry) => mayCall(entry, agent));
      return done(lines(...open.map((entry) => `${entry.name}: ${entry.description}`)));
    }
    const entry = findCommand(run, name);
    return done(`${entry.name}: ${entry.description}\n${JSON.stringify(fieldsOf(entry))}`);
  },
});

const WORKER_TOOLS = ['complete_task', 'decision', 'help'];

const COMMAND_TOOL = {
  name: 'command',
  description: 'Runs any crew command that `help` lists.',
  inputSchema: {
    type: 'object' as const,
    properties: { name: { type: 'string' }, args: { type: 'object', additionalProperties: true } },
    required: ['name'],
  },
};

function commandsShownAsTools(run: Run, role: string): readonly string[] {
  if (role === LEAD) return run.kind.leadTools;
  const reviews = isReviewer(role) || run.settings.review.reviewers.some((entry) => parseReviewer(entry).role === role);
  return [...(reviews ? ['submit_review'] : []), ...(role === 'architect' ? ['create_agent'] : []), ...WORKER_TOOLS];
}

/** The tools that an agent of this role is shown. The tool `command` reaches the other commands. */
export function toolsFor(run: Run, role: string) {
  if (!run.kind.agentsUseCommands) return [];
  const tools = commandsShownAsTools(run, role)
    .map((name) => findCommand(run, name))
    .map((entry) => ({ name: entry.name, description: entry.description, inputSchema: fieldsOf(entry) }));
  return [...tools, COMMAND_TOOL];
}
