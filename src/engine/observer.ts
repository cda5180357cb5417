import { closeSync, constants, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, NotFound } from '../core/base/errors.ts';
import { faultInPath } from '../plans/output-path.ts';

// Reads runs from their folders, for `flightdeck mcp`. It needs neither the database nor a running engine.

export const RUN_NAME = /^[\w-]{1,128}$/;

const PAGE_BYTES = 65_536;
const MAX_JSON_BYTES = 16 * 1024 * 1024;
const RUNS_PER_PAGE = 100;

const planSchema = z.object({
  stages: z.array(z.object({ nodes: z.array(z.object({ contract: z.object({ outputPath: z.string() }) })) })),
});
const reportSchema = z.looseObject({ status: z.string(), pid: z.int().positive().optional() });

export function listRuns(root: string, after = ''): string[] {
  const entries = existsSync(root) ? readdirSync(root, { withFileTypes: true }) : [];
  return entries
    .flatMap((entry) => (entry.isDirectory() && RUN_NAME.test(entry.name) && entry.name > after ? entry.name : []))
    .sort()
    .slice(0, RUNS_PER_PAGE);
}

/** Returns undefined unless the path is a regular file, with no symbolic link between the root and it. */
function readPart(root: string, runId: string, path: string, position: number, length: number) {
  let handle: number | undefined;
  try {
    const file = join(realpathSync(root), runId, path);
    if (!RUN_NAME.test(runId) || realpathSync(file) !== file) return undefined;
    handle = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stat = fstatSync(handle);
    if (!stat.isFile()) return undefined;
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, stat.size - position)));
    return { bytes: bytes.subarray(0, readSync(handle, bytes, { position })), size: stat.size };
  } catch {
    return undefined;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

function readJson<T>(root: string, runId: string, path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readPart(root, runId, path, 0, MAX_JSON_BYTES)?.bytes.toString() ?? ''));
  } catch {
    return undefined;
  }
}

function readablePaths(root: string, runId: string): string[] {
  const { stages = [] } = readJson(root, runId, 'plan.json', planSchema) ?? {};
  const outputs = stages.flatMap(({ nodes }) => nodes.map(({ contract }) => contract.outputPath));
  return ['plan.json', 'run.jsonl', ...outputs.filter((path) => faultInPath(path) === undefined)];
}

/** Reads one page of a file. Every refusal has the same message, so that none reveals what is on the disk. */
export function readArtifact(root: string, runId: string, path: string, offset = 0) {
  const part = readablePaths(root, runId).includes(path) && readPart(root, runId, path, offset, PAGE_BYTES + 1);
  if (!part) throw new NotFound('There is no such run or artifact. get_run lists what can be read.');
  const { bytes, size } = part;
  if (offset > size) throw new InputError(`The offset is past the end, which is at ${size}.`);
  let end = Math.min(bytes.length, PAGE_BYTES);
  // Step back over UTF-8 continuation bytes, so that the page ends between characters.
  while (end > PAGE_BYTES - 4 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return { text: bytes.toString('utf8', 0, end), size, nextOffset: offset + end < size ? offset + end : undefined };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A run whose process has died is `stopped`, whatever it last wrote. */
export function reportIn(root: string, runId: string): object {
  const found = readJson(root, runId, 'trail/report.json', reportSchema);
  if (!found) throw new NotFound('There is no such run, or it has no report. list_runs names the runs.');
  const { pid, ...report } = found;
  const processDied = report.status === 'running' && !(pid && isAlive(pid));
  return {
    ...report,
    ...(processDied && { status: 'stopped', reason: 'No Flightdeck process is running it.' }),
    artifacts: readablePaths(root, runId).filter((path) => readPart(root, runId, path, 0, 0)),
  };
}
