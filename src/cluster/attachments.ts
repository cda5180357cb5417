import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import AsyncLock from 'async-lock';
import type { Attachment } from '../core/base/attachments.ts';
import type { AttachmentFolder } from '../host/attachment-folder.ts';
import type { Bus } from './bus.ts';
import type { Reporter } from './reporter.ts';

/** On the server, puts a file into the object store. Returns the object's name, or undefined if the file is gone. */
export async function sendAttachment(bus: Bus, folder: AttachmentFolder, id: string): Promise<string | undefined> {
  const path = folder.pathOf(id);
  return path && bus.put(() => createReadStream(path));
}

/** A worker's copies of one run's attachments. Each is fetched once, when a prompt first needs it. */
export class AttachmentCopies {
  readonly #bus: Bus;
  readonly #reporter: Reporter;
  readonly #folder: AttachmentFolder;
  readonly #lock = new AsyncLock();
  /** The agents whose prompt waits for its files. */
  readonly #waiting = new Map<string, AbortController>();

  constructor(bus: Bus, reporter: Reporter, folder: AttachmentFolder) {
    this.#bus = bus;
    this.#reporter = reporter;
    this.#folder = folder;
  }

  /** Fetches the files of an agent's prompt. Returns false if its turn was cancelled meanwhile. */
  async fetchFor(agent: string, files: readonly Attachment[]): Promise<boolean> {
    const control = new AbortController();
    const { signal } = control;
    this.#waiting.set(agent, control);
    try {
      for (const file of files) await this.#lock.acquire(file.id, () => this.#fetch(file, signal));
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (this.#waiting.get(agent) === control) this.#waiting.delete(agent);
    }
    return !signal.aborted;
  }

  cancel(agent: string): void {
    this.#waiting.get(agent)?.abort();
  }

  removeAll(): void {
    this.#folder.removeAll();
  }

  async #fetch({ id, name }: Attachment, signal: AbortSignal): Promise<void> {
    if (this.#folder.pathOf(id)) return;
    const object = await this.#reporter.ask<string | undefined>({ kind: 'attachment', id }, signal);
    if (object) this.#folder.add(name, await this.#bus.get(object, buffer), id);
  }
}
