import type { ConfinedSpawn } from '../processes/processes.ts';
import type { ConfigEntry } from './config.ts';

// The user configures filters, but an agent's attributes select them, and they run in its folder. A command such as
// `sh scripts/clean.sh` or `python -m tool` would run what the agent has written there.

const FILTER_KEY = /^filter\..+\.(clean|smudge|process)$/;

/** Git LFS must write the user's git folder. It runs no program that a worktree's files name. */
const PLAIN_LFS = /^(\/\S+\/)?git[- ]lfs (clean|smudge|filter-process)( --[a-z]*| %f)*$/;

const shellWord = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** The commands of the filters that may run a worktree's code, each as git finally takes it. */
export function filtersToConfine(config: ConfigEntry[]): ConfigEntry[] {
  const latest = new Map(config.filter(({ key }) => FILTER_KEY.test(key)).map((entry) => [entry.key, entry]));
  return [...latest.values()].filter(({ value }) => value && !PLAIN_LFS.test(value));
}

function confinedCommand({ key, value = '' }: ConfigEntry, prefix: string[]): string {
  const shell = [...prefix, '/bin/sh', '-c'].map(shellWord).join(' ');
  if (key.endsWith('.process')) return `${shell} ${shellWord(value)}`;
  // Git puts the file's quoted name in place of `%f`. Inside our own quotes, that name would be read as a command.
  const script = value.replace(/%[%f]/g, (code) => (code === '%f' ? '"$FLIGHTDECK_FILE"' : code));
  return `FLIGHTDECK_FILE=%f ${shell.replaceAll('%', '%%')} ${shellWord(script)}`;
}

/** The settings with which git, itself outside the sandbox, runs these filters inside it. */
export function confinedFilters(filters: ConfigEntry[], sandbox: ConfinedSpawn | undefined): string[] {
  if (!sandbox || filters.length === 0) return [];
  const prefix = sandbox.prefix();
  return filters.map((filter) => `${filter.key}=${confinedCommand(filter, prefix)}`);
}
