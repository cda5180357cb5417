// The sandbox on Linux. Each process gets its own mounts and its own user namespace. The namespace keeps it from
// reaching other processes' files through /proc. Process ids stay shared, because tools name temporary files by them.
import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { log } from '../../log/log.ts';
import type { ConfinedSpawn, Spawn } from '../processes.ts';
import { accessTo, foldersToPin, type PathRule } from './path-rules.ts';
import { terminalFilter } from './terminal-filter.ts';

/** What root needs to build and install things. It can't change mounts, or open a file by its handle. */
const ROOT_CAPABILITIES = 'CHOWN DAC_OVERRIDE FOWNER FSETID SETUID SETGID SETFCAP KILL'.split(' ');
const ROOT_ARGS = ['--cap-drop', 'ALL', ...ROOT_CAPABILITIES.flatMap((name) => ['--cap-add', `CAP_${name}`])];
const INFO_FD = 3;
const BLOCK_FD = 4;
const FILTER_FD = 5;

const isHiddenFolder = ({ path, access }: PathRule) => access === 'none' && statSync(path).isDirectory();

function mountArgs(rule: PathRule): string[] {
  const { path, access } = rule;
  if (access === 'write') return ['--dev-bind', path, path];
  if (access === 'read') return ['--ro-bind', path, path];
  // A device can't be opened through this kind of mount, so reading the file fails.
  return isHiddenFolder(rule) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

function bubblewrapArgs(rules: PathRule[]): string[] {
  const isRootWritable = accessTo(rules, '/') === 'write';
  // A mount point can't be renamed, even when a later mount covers it. With the deepest mounted first, all that lies in
  // the topmost folder is one file system again, so files can still be moved within it.
  const pins = foldersToPin(rules);
  const pinsAbove = (dir: string) =>
    pins.filter((pin) => rules.findLast(({ path }) => pin.startsWith(`${path}/`))?.path === dir);
  const pinArgs = (dirs: string[]) => dirs.flatMap((dir) => ['--dev-bind', dir, dir]);
  const below = rules.filter(({ path }) => path !== '/');
  return [
    ...(isRootWritable
      ? ['--dev-bind', '/', '/']
      : ['--ro-bind', '/', '/', '--dev', '/dev', '--bind', '/proc', '/proc']),
    ...pinArgs(pins.filter((pin) => !below.some(({ path }) => pin.startsWith(`${path}/`)))),
    ...below.flatMap((rule) => [...mountArgs(rule), ...pinArgs(pinsAbove(rule.path))]),
    // This comes last, because the mount points inside a hidden folder have to be made first.
    ...rules.filter(isHiddenFolder).flatMap(({ path }) => ['--remount-ro', path]),
    '--unshare-user',
  ];
}

/** Gives the new namespace every user and group under their own ids. By itself bubblewrap would give it only root. */
async function mapAllIds(child: ChildProcess): Promise<void> {
  const info = (await json(child.stdio[INFO_FD] as Readable)) as { 'child-pid': number };
  for (const file of ['uid_map', 'gid_map']) {
    const ours = readFileSync(`/proc/self/${file}`, 'utf8');
    writeFileSync(`/proc/${info['child-pid']}/${file}`, ours.replace(/^ *(\d+) +\d+ +/gm, '$1 $1 '));
  }
}

function spawnAsRoot(program: string, args: string[], options: Parameters<Spawn>[2]): ChildProcess {
  const waitForIds = ['--info-fd', String(INFO_FD), '--userns-block-fd', String(BLOCK_FD)];
  const standard = Array.isArray(options.stdio) ? options.stdio : Array(3).fill('pipe');
  const stdio = [...standard.slice(0, INFO_FD), 'pipe', 'pipe', ...standard.slice(BLOCK_FD + 1)];
  const child = spawn(program, [...waitForIds, ...args], { ...options, stdio });
  if (child.pid === undefined) return child;
  const block = (child.stdio[BLOCK_FD] as Writable).on('error', () => {});
  // If the ids can't be mapped, bubblewrap fails by itself, with a message on its stderr.
  void mapAllIds(child)
    .catch((error) => log.error("mapping the sandbox's ids failed", error))
    .then(() => block.end('\n', () => block.destroy()));
  return child;
}

/** Gives bubblewrap our own input and output, and the filter that keeps the process from typing into them. */
const onOurTerminal =
  (start: Spawn): Spawn =>
  (program, args, options) => {
    const stdio: StdioOptions = ['inherit', 'inherit', 'inherit', 'ignore', 'ignore', 'pipe'];
    const child = start(program, ['--seccomp', String(FILTER_FD), ...args], { ...options, stdio });
    const filter = child.stdio.at(FILTER_FD) as Writable | undefined;
    filter?.on('error', () => {}).end(terminalFilter(), () => filter.destroy());
    return child;
  };

/** Starts processes under bubblewrap, which is at the path `program`. */
export function bubblewrap(program: string, rules: PathRule[]): ConfinedSpawn {
  const isRoot = process.getuid?.() === 0;
  const own = [...(isRoot ? ROOT_ARGS : []), ...bubblewrapArgs(rules), '--'];
  const plain: Spawn = isRoot ? spawnAsRoot : spawn;
  const start: Spawn = (command, args, options) =>
    (options.stdio === 'inherit' ? onOurTerminal(plain) : plain)(program, [...own, command, ...args], options);
  return Object.assign(start, { prefix: () => [program, ...own] });
}
