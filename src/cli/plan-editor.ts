import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { TaskSpec } from '../core/state/task.ts';
import { commandsForEdits, editablePlan } from '../plans/editable-plan.ts';

export type SendCommand = (name: string, args?: Record<string, unknown>) => Promise<unknown>;

async function openEditor(file: string): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === 'win32' ? 'notepad' : 'vi');
  // Otherwise this process would read some of the keys that are meant for the editor.
  process.stdin.pause();
  // The variable may hold arguments, as in `code --wait`, so a shell reads it. The file's name needs no quotes.
  const child = spawn(`${editor} plan.yaml`, { cwd: dirname(file), shell: true, stdio: [0, 2, 2] });
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new InputError(`The editor \`${editor}\` failed. EDITOR names another.`);
}

/** Lets the user change the plan in their editor. A file that could not be applied is opened again while the plan is unchanged. */
export class PlanEditor {
  readonly #send: SendCommand;
  /** The file of an edit that failed, with the plan that it was an edit of. */
  #kept?: { file: string; plan: string };

  constructor(send: SendCommand) {
    this.#send = send;
  }

  #fileFor(plan: string): string {
    if (this.#kept?.plan === plan) return this.#kept.file;
    const file = join(mkdtempSync(join(tmpdir(), 'flightdeck-plan-')), 'plan.yaml');
    writeFileSync(file, plan);
    this.#kept = { file, plan };
    return file;
  }

  async edit(tasks: TaskSpec[]): Promise<void> {
    const file = this.#fileFor(editablePlan(tasks));
    try {
      await openEditor(file);
      for (const { name, args } of commandsForEdits(tasks, readFileSync(file, 'utf8'))) await this.#send(name, args);
    } catch (error) {
      throw new InputError(`${messageOf(error)}\nYour text is kept in ${file}.`);
    }
    this.#kept = undefined;
    rmSync(dirname(file), { recursive: true, force: true });
  }
}
