import { lines, oneLine, paragraphs, plural } from '../../core/base/text.ts';
import { plainProject } from '../../engine/start/inspect-request.ts';
import { NO_STATS, STATS_CAVEAT, type Stats, type StatsTable, statsTables } from '../../views/stats.ts';
import { withClient } from '../client.ts';
import { type JsonFlag, printResult } from '../output.ts';

function tableText({ title, headings, rows }: StatsTable): string {
  const all = [headings, ...rows].map((cells) => cells.map((cell) => oneLine(cell, 40)));
  const widths = headings.map((_, column) => Math.max(...all.map((cells) => cells[column]?.length ?? 0)));
  const padded = all.map((cells) => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return lines(title, ...padded.map((cells) => `  ${cells.join('  ')}`.trimEnd()));
}

function statsText(stats: Stats): string {
  const tables = statsTables(stats).map(tableText);
  return paragraphs(
    ...tables,
    tables.length > 0 ? `From ${plural(stats.runs, 'run')}. ${STATS_CAVEAT}` : NO_STATS,
    stats.unreadable > 0 && `Left out: ${plural(stats.unreadable, 'run')} with a damaged journal.`,
  );
}

export const stats = (flags: JsonFlag & { project?: string }) =>
  withClient(async (client) => {
    const query = new URLSearchParams(flags.project === undefined ? {} : { project: plainProject(flags.project).root });
    const found = await client.call<Stats>(`/stats?${query}`);
    printResult(flags, found, statsText(found));
  });
