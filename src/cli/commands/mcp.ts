import { join, resolve } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { statePaths } from '../../config/paths.ts';
import { listRuns, readArtifact, reportIn } from '../../engine/observer.ts';

const annotations = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
const run_id = z.string().max(128).describe('A name from list_runs');

const blocks = (...texts: string[]) => ({ content: texts.map((text) => ({ type: 'text' as const, text })) });

function observerOf(root: string, version: string): McpServer {
  const server = new McpServer({ name: 'flightdeck', version });
  server.registerTool(
    'list_runs',
    {
      description: 'Lists the ids of runs as a JSON array, ascending, 100 at a time. A listed run may be unfinished.',
      inputSchema: z.object({ after: z.string().max(128).optional().describe('The last id of the previous answer') }),
      annotations,
    },
    ({ after }) => blocks(JSON.stringify(listRuns(root, after))),
  );
  server.registerTool(
    'get_run',
    {
      description:
        'Gives the report of a run as JSON: its status (running, waiting, stopped, done or failed), its tasks, and in `artifacts` the files that can be read.',
      inputSchema: z.object({ run_id }),
      annotations,
    },
    (args) => blocks(JSON.stringify(reportIn(root, args.run_id))),
  );
  server.registerTool(
    'read_run_artifact',
    {
      description:
        'Reads plan.json, run.jsonl or an output that the plan declares, 64 KiB at a time. If more is left, a second block gives `nextOffset`.',
      inputSchema: z.object({
        run_id,
        artifact: z.string().max(256),
        offset: z.int().min(0).optional().describe('In bytes; 0 by default'),
      }),
      annotations,
    },
    (args) => {
      const { text, ...rest } = readArtifact(root, args.run_id, args.artifact, args.offset);
      return rest.nextOffset === undefined ? blocks(text) : blocks(text, JSON.stringify(rest));
    },
  );
  return server;
}

/** Serves runs to an MCP client. It reads only the runs' folders, so it needs no owner and can't disturb one. */
export function mcp(dir: string | undefined, version: string): void {
  const root = resolve(dir ?? join(statePaths(process.env).stateDir, 'runs'));
  serveStdio(() => observerOf(root, version));
}
