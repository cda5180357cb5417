import { InputError } from '../../core/base/errors.ts';
import { lines, oneLine } from '../../core/base/text.ts';
import { type TranscriptPiece, transcriptText } from '../../protocol/transcript.ts';
import type { RunRow } from '../../store/journal.ts';
import type { Hit } from '../../store/search.ts';
import type { Report } from '../../views/report.ts';
import { withClient } from '../client.ts';
import { printReport } from '../follow.ts';
import { type JsonFlag, printResult, stripControls } from '../output.ts';
import { followTranscripts } from '../transcripts.ts';

export const reportOn = (named: string | undefined): Promise<Report> =>
  withClient(async (client) => client.report(await client.resolveRunId(named)));

export const status = async (named: string | undefined, flags: JsonFlag) => printReport(flags, await reportOn(named));

export const runs = (flags: JsonFlag) =>
  withClient(async (client) => {
    const listing = [];
    for (const { id, mode, startedAt, project, title } of await client.call<RunRow[]>('/runs')) {
      const markDamaged = (error: unknown) =>
        error instanceof InputError ? { status: 'damaged' } : Promise.reject(error);
      const { status } = mode === 'active' ? await client.report(id).catch(markDamaged) : { status: mode };
      listing.push({ runId: id, status, startedAt: new Date(startedAt).toISOString(), project, title });
    }
    const rows = listing.map(({ runId, status, startedAt, title }) =>
      [runId, status.padEnd(7), new Date(startedAt).toLocaleString('sv').slice(0, 16), oneLine(title, 60)].join('  '),
    );
    printResult(flags, listing, lines(...rows) || 'There are no runs yet.');
  });

export const log = (named: string | undefined, flags: JsonFlag & { agent: string; follow?: boolean }) =>
  withClient(async (client) => {
    const [runId = '', agent] = [await client.resolveRunId(named), flags.agent].map(encodeURIComponent);
    const items = await client.call<TranscriptPiece[]>(`/runs/${runId}/agents/${agent}/transcript`);
    if (flags.follow && !flags.json)
      await followTranscripts(client, runId, (text) => process.stdout.write(stripControls(text)), flags.agent);
    else printResult(flags, items, transcriptText(items));
  });

export const search = (q: string, flags: JsonFlag & { run?: string }) =>
  withClient(async (client) => {
    const hits = await client.call<Hit[]>(
      `/search?${new URLSearchParams({ q: q.slice(0, 1000), ...(flags.run && { run: flags.run }) })}`,
    );
    const rows = hits.map(({ runId, kind, about, text }) => `${runId}  ${kind.padEnd(10)}  ${about}  ${text}`);
    printResult(flags, hits, lines(...rows) || 'Nothing was found.');
  });
