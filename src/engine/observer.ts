import { closeSync, constants, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, NotFound } from '../core/base/errors.ts';
import { faultInPath } from '../plans/output-path.ts';

// Reads runs from their folders alone.

export const RUN_NAME = /^[\w-]{1,128}$/;

const PAGE_BYTES = 65_536;
const RECORD_BYTES = 16 * 1024 * 1024;
const RUNS_AT_ONCE = 100;

const declaring = z.object({
  stages: z.array(z.object({ nodes: z.array(z.object({ contract: z.object({ outputPath: z.string() }) })) })),
});
const reporting = z.looseObject({ status: z.string(), pid: z.int().positive().optional() });

export function listRuns(root: string, after = ''): string[] {
  const entries = existsSync(root) ? readdirSync(root, { withFileTypes: true }) : [];
  return entries
    .flatMap((entry) => (entry.isDirectory() && RUN_NAME.test(entry.name) && entry.name > after ? entry.name : []))
    .sort()
    .slice(0, RUNS_AT_ONCE);
}

/** Gives nothing unless it is a regular file, with no link on the way to it from the root. */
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

function readRecord<T>(root: string, runId: string, path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readPart(root, runId, path, 0, RECORD_BYTES)?.bytes.toString() ?? ''));
  } catch {
    return undefined;
  }
}

function servedBy(root: string, runId: string): string[] {
  const { stages = [] } = readRecord(root, runId, 'plan.json', declaring) ?? {};
  const outputs = stages.flatMap(({ nodes }) => nodes.map(({ contract }) => contract.outputPath));
  return ['plan.json', 'run.jsonl', ...outputs.filter((path) => faultInPath(path) === undefined)];
}

/** A page ends between characters. Every refusal reads the same, so that none tells what is on the disk. */
export function readArtifact(root: string, runId: string, path: string, offset = 0) {
  const part = servedBy(root, runId).includes(path) && readPart(root, runId, path, offset, PAGE_BYTES + 1);
  if (!part) throw new NotFound('There is no such run or artifact. get_run lists what can be read.');
  const { bytes, size } = part;
  if (offset > size) throw new InputError(`The offset is past the end, which is at ${size}.`);
  let end = Math.min(bytes.length, PAGE_BYTES);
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
  const found = readRecord(root, runId, 'trail/report.json', reporting);
  if (!found) throw new NotFound('There is no such run, or it has no report. list_runs names the runs.');
  const { pid, ...report } = found;
  const cutOff = report.status === 'running' && !(pid && isAlive(pid));
  return {
    ...report,
    ...(cutOff && { status: 'stopped', reason: 'No Flightdeck process is running it.' }),
    artifacts: servedBy(root, runId).filter((path) => readPart(root, runId, path, 0, 0)),
  };
}
