import { bytes, dotted, lines, oneLine, plural } from '../../core/base/text.ts';
import type { Cleaned } from '../../engine/clean.ts';
import { withClient } from '../client.ts';
import { type JsonFlag, printResult } from '../output.ts';

export const clean = (flags: JsonFlag & { olderThan?: string; dryRun?: boolean }): Promise<number> =>
  withClient(async (client) => {
    const days = /^(\d+) *(?:d|days?)?$/i.exec(flags.olderThan ?? '')?.[1];
    const olderThan = days ? Number(days) : flags.olderThan?.toLowerCase();
    const result = await client.call<Cleaned>('/clean', { olderThan, dryRun: flags.dryRun });
    const rows = result.runs.flatMap(({ runId, title, worktrees, deleted, bytes: size, kept }) => [
      `${runId}  ${dotted(oneLine(title, 40), worktrees > 0 && plural(worktrees, 'worktree'), deleted && 'its records', bytes(size))}`,
      ...kept.map((why) => `  Kept ${why}`),
    ]);
    const total = `${bytes(result.freedBytes)} of the ${bytes(result.usedBytes)} in ${client.paths.stateDir}`;
    const closing = result.dryRun
      ? `This would free ${total}. Nothing was removed.`
      : `Freed ${total}. All branches stay.`;
    printResult(
      flags,
      result,
      lines(...rows, rows.length > 0 ? closing : `There is nothing to remove. ${bytes(result.usedBytes)} are in use.`),
    );
    return result.runs.some(({ kept }) => kept.length > 0) ? 1 : 0;
  });
