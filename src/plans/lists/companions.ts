import { InputError } from '../../core/base/errors.ts';
import type { Companion } from '../story.ts';

/**
 * Reads a file by its path from the task list's folder. It gives undefined if there is none, and throws an `InputError`
 * if it can't be read.
 */
export type ReadBeside = (path: string) => string | undefined;

/** The text of a file beside the list. One that can't be read gives a warning instead. */
export function readBeside(beside: ReadBeside | undefined, path: string, warnings: string[]): string | undefined {
  try {
    return beside?.(path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    warnings.push(error.message);
    return undefined;
  }
}

/** Reads the files that a tool keeps beside its list, with a note on those that were found and a warning on the others. */
export function companionsOf(beside: ReadBeside | undefined, names: string[], warnings: string[]) {
  const companions = (beside ? names : []).flatMap((name): Companion[] => {
    const text = readBeside(beside, name, warnings)?.trim();
    if (!text) {
      warnings.push(`No ${name} was read from beside it, so the agents are given none.`);
      return [];
    }
    return [{ name, text }];
  });
  const found = companions.map(({ name }) => name).join(' and ');
  return { companions, notes: found ? [`Every agent is given ${found}, from beside it.`] : [] };
}
