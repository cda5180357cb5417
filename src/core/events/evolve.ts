import { z } from 'zod';
import type { Kind } from '../kind.ts';
import { kernelSubjectSchema } from '../state/approval.ts';
import type { Run } from '../state/run.ts';
import { trackBreaks } from './breaks.ts';
import type { EventTable } from './define.ts';
import type { Entry, Event } from './event.ts';
import { kernelEvents } from './event.ts';
import { newRun } from './run.ts';

/** Makes the functions that read the journals of these kinds of run. */
export function journalReader(kinds: readonly Kind[]) {
  const subjectSchema = z.union([kernelSubjectSchema, ...kinds.flatMap(({ questions }) => questions?.schema ?? [])]);
  const tables: EventTable[] = [kernelEvents(subjectSchema), ...kinds.map(({ events }) => events ?? {})];
  const definitions = new Map(tables.flatMap((table) => Object.entries(table)));

  function definitionOf(type: string) {
    const definition = definitions.get(type);
    if (!definition) throw new Error(`"${type}" is not a known kind of event.`);
    return definition;
  }

  function createdBy(entry: Entry): Run {
    if (entry.type !== 'run.created') throw new Error('The journal does not start with the creation of its run.');
    const kind = kinds.find(({ name }) => name === entry.kind);
    if (!kind) throw new Error(`"${entry.kind}" is not a known kind of run.`);
    return newRun(entry, kind);
  }

  /** Throws unless `fields` are those of that type of event. */
  function parseEvent(type: string, fields: unknown): Event {
    return { type, ...definitionOf(type).schema.parse(fields) } as Event;
  }

  /** Applies one event to the run, in place. Without a run, the entry must be the first of a journal. */
  function evolve(previous: Run | undefined, entry: Entry): Run {
    const run = previous ?? createdBy(entry);
    if (entry.seq !== run.seq + 1) throw new Error(`Event ${run.seq + 1} is missing from the journal.`);
    definitionOf(entry.type).apply(run, entry);
    run.kind.afterEvent?.(run, entry);
    trackBreaks(run, entry);
    run.seq = entry.seq;
    run.updatedAt = entry.at;
    return run;
  }

  /** The state of a run after all these events. */
  function fold(entries: Iterable<Entry>): Run {
    let run: Run | undefined;
    for (const entry of entries) run = evolve(run, entry);
    if (!run) throw new Error('The journal is empty.');
    return run;
  }

  return { parseEvent, evolve, fold };
}
