#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { InputError, messageOf } from '../core/base/errors.ts';
import { answer, note } from './output.ts';

// A reader that goes away, as `head` does, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const args = process.argv.slice(2).map((arg) => arg.replace(/^--fe-(?=(?:dev|reviewer)(?:=|$))/, '--frontend-'));

/** The command that flags alone stand for. */
function implied(): string[] {
  if (args[0] !== undefined && (!args[0].startsWith('-') || /^(-[hv]|--help|--version)$/.test(args[0]))) return [];
  return args.some((arg) => /^--(task|prd|plan|project)(=|$)/.test(arg)) ? ['run'] : ['serve'];
}

async function obey(): Promise<void> {
  const [{ CommanderError }, { createProgram }] = await Promise.all([import('commander'), import('./program.ts')]);
  try {
    await createProgram(version).parseAsync([...implied(), ...args], { from: 'user' });
  } catch (error) {
    const usage = error instanceof CommanderError;
    const badInput = error instanceof InputError || (error as NodeJS.ErrnoException).code === 'ENAMETOOLONG';
    process.exitCode = usage && error.exitCode === 0 ? 0 : usage || badInput ? 2 : 1;
    if (!usage) note(messageOf(error));
    if (process.exitCode !== 0 && args.includes('--json'))
      answer({ json: true }, { error: { message: messageOf(error) } }, '');
  }
}

if (/^(-v|--version)$/.test(args.join())) console.log(version);
else await obey();
