// The sandbox on macOS: a profile for `sandbox-exec`, in which the last rule that matches decides.
import { spawn } from 'node:child_process';
import type { ConfinedSpawn, Spawn } from '../processes.ts';
import { type Access, foldersToPin, type PathRule } from './path-rules.ts';

/** Looking up a name stays allowed in a hidden folder, or the paths of the worktrees in it could not be followed. */
const CLAUSES: Record<Access, string[]> = {
  write: ['allow file-read-data file-write*'],
  read: ['allow file-read-data', 'deny file-write*'],
  none: ['deny file-read-data file-write*'],
};

/** Paths are passed as parameters, so that none is read as a part of the profile. */
export function seatbeltArgs(rules: PathRule[]): string[] {
  const pins = foldersToPin(rules);
  const profile = [
    '(version 1)',
    '(allow default)',
    ...rules.flatMap(({ access }, i) => CLAUSES[access].map((clause) => `(${clause} (subpath (param "PATH_${i}")))`)),
    ...pins.map((_, i) => `(deny file-write-unlink (literal (param "PIN_${i}")))`),
    '(allow file-write* (subpath "/dev"))',
  ];
  return [
    ...rules.flatMap(({ path }, i) => ['-D', `PATH_${i}=${path}`]),
    ...pins.flatMap((path, i) => ['-D', `PIN_${i}=${path}`]),
    ...['-p', profile.join('\n')],
  ];
}

/** Starts processes under `sandbox-exec`, which is at the path `program`. */
export function seatbelt(program: string, rules: PathRule[]): ConfinedSpawn {
  const own = seatbeltArgs(rules);
  const start: Spawn = (command, args, options) => spawn(program, [...own, command, ...args], options);
  return Object.assign(start, { prefix: () => [program, ...own] });
}
