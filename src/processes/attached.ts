import { once } from 'node:events';
import { constants } from 'node:os';
import spawn from 'cross-spawn';
import { endTree, runningMembers, treeOf } from './process-tree.ts';
import type { ProcessOptions } from './processes.ts';
import { processTable } from './table.ts';

const SCAN_MS = 500;

/** Follows a process's descendants while their parents still run. The function that it returns ends them all. */
function watchDescendants(pid: number): () => Promise<void> {
  let tree = treeOf(processTable(pid));
  const timer = setInterval(() => {
    tree = treeOf(runningMembers(tree, processTable()));
  }, SCAN_MS);
  return () => {
    clearInterval(timer);
    return endTree(tree);
  };
}

/**
 * Runs a program on this process's own terminal, and returns its exit code as a shell would report it. What it leaves
 * running is ended. The terminal sends Ctrl-C to the program itself, so here that signal is ignored.
 */
export async function runAttached(
  [program = '', ...args]: string[],
  { sandbox, ...options }: Omit<ProcessOptions, 'stdio'>,
): Promise<number> {
  const child = (sandbox ?? spawn)(program, args, { ...options, stdio: 'inherit' });
  const canWatch = child.pid !== undefined && process.platform !== 'win32';
  const end = canWatch ? watchDescendants(child.pid ?? 0) : async () => void child.kill();
  const handlers = Object.entries({ SIGINT() {}, SIGQUIT() {}, SIGTERM: end, SIGHUP: end });
  for (const [name, handler] of handlers) process.on(name, handler);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } finally {
    await end();
    for (const [name, handler] of handlers) process.off(name, handler);
  }
}
