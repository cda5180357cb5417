import { z } from 'zod';
import { LEAD, USER } from '../base/roles.ts';
import { oneLine } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { releaseLock } from '../rules/locks.ts';
import { mayEdit } from '../state/agent.ts';
import { LEASE_MS, lockOn, locksOf } from '../state/lock.ts';
import { taskOfAgent } from '../state/run.ts';
import { type Call, command, done, line, refuse } from './command.ts';

const MAX_LOCKS = 2000;

/**
 * Converts a path to the form that locks use, which is relative to the project's folder. Agents often give an absolute
 * path inside their worktree or the user's checkout. A path outside the project is refused.
 */
function projectPath({ run }: Call, given: string): string {
  const { root, subdir } = run.project;
  const path = given.replaceAll('\\', '/');
  const inWorktree = new RegExp(`^.*/worktrees/${run.id}/[^/]+/`);
  const fromTop = path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path.replace(inWorktree, '');
  const names = (fromTop !== path && subdir ? fromTop.replace(`${subdir}/`, '') : fromTop).split('/');
  if (/^(\/|~|[a-z]:)|\p{Cc}/iu.test(fromTop) || names.includes('..')) {
    refuse(`"${oneLine(given, 200)}" is not inside the project. Give a path or glob from the project's folder.`);
  }
  return names.filter((name) => name !== '' && name !== '.').join('/') || '**';
}

const fields = { filePath: line.describe('A path or glob'), reason: z.string().max(1000).optional() };

export const fileCommands = [
  command({
    name: 'lock_file',
    description: `Keeps others off a path or glob until your task ends, or you have been idle for ${LEASE_MS / 1000} s.`,
    who: 'anyone',
    fields,
    decide({ filePath, reason }, call) {
      const { run, by } = call;
      const path = projectPath(call, filePath);
      // A candidate's rivals must be free to change the same files, each in its own worktree.
      if (call.agent && taskOfAgent(run, call.agent)?.candidate) return done(`You may change ${path}.`);
      const other = lockOn(run, path, by);
      if (other) {
        const wanted: Event[] = call.agent?.job?.kind === 'work' ? [{ type: 'lock.wanted', agentId: by, path }] : [];
        refuse(
          `${JSON.stringify(other.path)} is locked by ${other.holder}. Do the rest, then end your turn: you are woken when it is free.`,
          ...wanted,
        );
      }
      if (run.locks.size >= MAX_LOCKS && !run.locks.has(path))
        refuse(`A run holds ${MAX_LOCKS} locks at most. Use a glob.`);
      return done(`Locked ${path}.`, { type: 'lock.taken', path, holder: by, reason });
    },
  }),

  command({
    name: 'unlock_file',
    description: "Gives up a lock. The lead and the user may lift anyone's.",
    who: 'anyone',
    fields,
    decide({ filePath }, call) {
      const { run, by } = call;
      const path = projectPath(call, filePath);
      const lock = run.locks.get(path) ?? refuse(`There is no lock on exactly ${path}. query_crew lists them.`);
      const { holder } = lock;
      const mayUnlock = by === holder || by === USER || (by === LEAD && holder !== USER);
      if (!mayUnlock) refuse(`That lock is held by ${holder}.`);
      return done(`Unlocked ${path}.`, ...releaseLock(run, lock, false));
    },
  }),

  command({
    name: 'commit',
    description:
      "Saves a checkpoint to your task's branch; it submits nothing. In a shared folder it takes only files that you have locked.",
    who: 'agents',
    fields: { message: z.string().trim().min(1).max(8000), files: z.array(line).max(500).optional() },
    decide({ message, files }, call) {
      const { run, by, agent } = call;
      if (!agent?.turn || !mayEdit(agent) || agent.job?.editing || !agent.job?.described) {
        refuse('You have no task in hand, so there is nothing to commit.');
      }
      if (agent.checkpoint) refuse('Your last commit is still being made.');
      const locked = run.shared ? locksOf(run, by) : undefined;
      if (locked?.length === 0) {
        refuse('You hold no locks, and in a shared folder only locked files are committed. Call lock_file first.');
      }
      return done('A checkpoint is being saved.', {
        type: 'checkpoint.asked',
        agentId: by,
        message,
        locked,
        files: files?.map((path) => projectPath(call, path)),
      });
    },
  }),
];
