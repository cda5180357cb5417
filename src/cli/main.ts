#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { InputError, messageOf } from '../core/base/errors.ts';
import { log } from '../log/log.ts';
import { note, printResult } from './output.ts';
import { Interrupted } from './signals.ts';

// A closed pipe, as when the output goes to `head`, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
// Commander allows an option only one long name, so the short forms of the --frontend flags are expanded here.
const args = process.argv.slice(2).map((arg) => arg.replace(/^--fe-(?=(?:dev|reviewer)(?:=|$))/, '--frontend-'));

/** The command to run when the arguments name none: `run` if a flag describes a job, and otherwise `serve`. */
function defaultCommand(): string[] {
  if (args[0] !== undefined && (!args[0].startsWith('-') || /^(-[hv]|--help|--version)$/.test(args[0]))) return [];
  return args.some((arg) => /^--(task|issue|prd|plan|project)(=|$)/.test(arg)) ? ['run'] : ['serve'];
}

function exitCodeOf(error: unknown): number {
  if (error instanceof Interrupted) return 130;
  return error instanceof InputError ? 2 : 1;
}

async function runCommand(): Promise<void> {
  const [{ CommanderError }, { createProgram }] = await Promise.all([import('commander'), import('./program.ts')]);
  try {
    await createProgram(version).parseAsync([...defaultCommand(), ...args], { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has already printed its message. It also throws after --help, with exit code 0.
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      process.exitCode = exitCodeOf(error);
      if (process.exitCode === 1) log.error('command line failed', error);
      note(messageOf(error));
    }
    if (process.exitCode !== 0 && args.includes('--json'))
      printResult({ json: true }, { error: { message: messageOf(error) } }, '');
  }
}

// A bare --version is answered without loading Commander, which would take most of its time.
if (/^(-v|--version)$/.test(args.join())) console.log(version);
else await runCommand();
