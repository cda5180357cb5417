import { expect, test } from 'vitest';
import { Sim } from '../../../test/helpers/sim.ts';
import { COMMANDS } from '../../kinds/kinds.ts';
import { CALLER_WORDS } from './command.ts';
import { KERNEL_COMMANDS } from './table.ts';
import { fieldsOf } from './tools.ts';

function detailOf(field) {
  if (field.items?.properties) return `: [{ ${fieldList(field.items)} }]`;
  return field.enum ? `: ${field.enum.join(' \\| ')}` : '';
}

function fieldList({ properties = {}, required = [] }) {
  const named = ([name, field]) => `${name}${required.includes(name) ? '' : '?'}${detailOf(field)}`;
  return Object.entries(properties).map(named).join(', ');
}

test('the reference page is the table (after a change: npm test -- table -u)', async () => {
  const section = ([who, people]) => [
    `\n## For ${people}\n\n| Command | Fields | Does |\n|---|---|---|`,
    ...COMMANDS.filter((entry) => entry.who === who).map(
      (entry) => `| \`${entry.name}\` | ${fieldList(fieldsOf(entry))} | ${entry.description} |`,
    ),
  ];
  const page = [
    '# Crew commands\n\n<!-- Generated from src/core/commands/table.ts by its test. -->\n',
    'Agents call these as MCP tools, and you with `flightdeck command RUN NAME JSON` or `POST /api/runs/RUN/commands/NAME`.',
    '`?` marks an optional field. An agent is named by its id, the start of one, or its role where it is the only one.',
    'Each caller may make 600 calls of a command in a minute.',
    ...Object.entries(CALLER_WORDS).flatMap(section),
  ];
  await expect(`${page.join('\n')}\n`).toMatchFileSnapshot('../../../docs/commands.md');
});

test.for(KERNEL_COMMANDS.map(({ name, who }) => [name, who]))(
  '%s refuses a stray field and a stranger, changing nothing',
  ([name, who]) => {
    const sim = Sim.planned(['a']);
    const { seq } = sim.run;
    expect(sim.call(who === 'agents' ? 'developer-1' : 'user', name, { stray: 1 })).toMatchObject({ code: 'invalid' });
    const stranger = { anyone: 'nobody', agents: 'user', user: 'lead' }[who] ?? 'developer-1';
    expect(sim.call(stranger, name)).toMatchObject({ code: 'forbidden' });
    expect(sim.run.seq).toBe(seq);
  },
);
