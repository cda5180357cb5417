import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import which from 'which';
import { put } from '../helpers/crew.ts';

/** Runs a program in a tmux server of its own, with exactly that environment, until the test ends. */
export function terminal(command, { columns, rows, cwd, env }) {
  const socket = join(mkdtempSync(join(tmpdir(), 'tmux-')), 'socket');
  const tmux = (...args) =>
    execFileSync(which.sync('tmux'), ['-u', '-f', '/dev/null', '-S', socket, ...args], {
      cwd,
      env: { ...env, LANG: 'C.UTF-8', SHELL: which.sync('sh') },
      encoding: 'utf8',
    });
  const stay = ['sh', '-c', '"$@"; echo "exited with $?"; read line', 'sh'];
  tmux(
    'set',
    '-g',
    'status',
    'off',
    ';',
    'new-session',
    '-d',
    '-x',
    `${columns}`,
    '-y',
    `${rows}`,
    ...stay,
    ...command,
  );
  // The server ends with its only pane.
  const group = Number(tmux('display-message', '-p', '#{pane_pid}'));
  onTestFinished(() => void process.kill(-group, 'SIGKILL'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  const holds = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));
  return {
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', text),
    resize: (width, height) => tmux('resize-window', '-x', `${width}`, '-y', `${height}`),
    /** Waits for one frame that has all of these. */
    async shows(...wanted) {
      let text = '';
      const missing = () => {
        text = screen();
        const absent = wanted.filter((one) => !holds(text, one));
        return absent.length > 0 ? `${absent.join(', ')} in\n${text}` : '';
      };
      await expect.poll(missing, { interval: 100 }).toBe('');
      return text;
    },
    lacks: (text) => expect.poll(screen, { interval: 100 }).not.toContain(text),
    /** Keeps the screen, in colour, for people to look at. */
    save: (name) => put(import.meta.dirname, `captures/${name}.ansi`, screen('-e')),
  };
}
