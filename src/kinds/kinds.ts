import type { Command } from '../core/commands/command.ts';
import { KERNEL_COMMANDS } from '../core/commands/table.ts';
import { journalReader } from '../core/events/evolve.ts';
import type { Run } from '../core/state/run.ts';
import { crewKind } from './crew/kind.ts';
import type { KindDefinition, RunRequest } from './definition.ts';
import { listKind } from './list/kind.ts';
import { prdKind } from './prd/kind.ts';
import { workflowKind } from './workflow/kind.ts';

/** Every kind of run. The first that accepts a request runs it, so the most general comes last. */
const KINDS: readonly KindDefinition[] = [workflowKind, listKind, prdKind, crewKind];

const reader = journalReader(KINDS);
export const parseEvent = reader.parseEvent;
export const evolve = reader.evolve;
export const fold = reader.fold;

/** Every command of any kind, once. It feeds the REST route and the reference page. */
export const COMMANDS: readonly Command[] = [...KERNEL_COMMANDS, ...KINDS.flatMap(({ commands }) => commands)].filter(
  (command, index, all) => all.findIndex(({ name }) => name === command.name) === index,
);

export const kindFor = (request: RunRequest): KindDefinition => KINDS.find((kind) => kind.accepts(request)) ?? crewKind;

export const definitionOf = (run: Run): KindDefinition => KINDS.find((kind) => kind === run.kind) ?? crewKind;
