import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { imageDimensionsFromData } from 'image-dimensions';
import sanitize from 'sanitize-filename';
import { type Attachment, attachmentIdSchema, attachmentSchema, faultInSize } from '../core/base/attachments.ts';
import { InputError } from '../core/base/errors.ts';

/** As long as the app keeps a draft. */
const UPLOAD_KEPT_MS = 30 * 86_400_000;

/** The last part of a path, without what a file system refuses or what hides how the name ends. */
function safeName(given: string): string {
  const last = given.split(/[\\/]/).at(-1) ?? '';
  return sanitize(last.replace(/[\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cc}]/gu, '').trim(), { replacement: '_' }) || 'file';
}

function typeOf(data: Buffer): Attachment['type'] {
  // Text comes first, since a text may start with the same letters as an image.
  if (isUtf8(data) && !data.includes(0)) return 'text/plain';
  const image = attachmentSchema.shape.type.safeParse(`image/${imageDimensionsFromData(data)?.type}`);
  return image.data ?? 'application/octet-stream';
}

/** A folder of attachments: the uploads that wait to be used, or those of one run. Each is the file `ID/NAME`. */
export class AttachmentFolder {
  readonly dir: string;

  static ofUploads(stateDir: string): AttachmentFolder {
    return new AttachmentFolder(join(stateDir, 'uploads'));
  }

  /** A workflow's outputs can't be written below `trail`, and a sandboxed agent can read it. */
  static ofRun(runDir: string): AttachmentFolder {
    return new AttachmentFolder(join(runDir, 'trail', 'attachments'));
  }

  private constructor(dir: string) {
    this.dir = dir;
  }

  /** Where the file is. Undefined if it is not here. */
  pathOf(id: string): string | undefined {
    const name = this.#nameOf(id);
    return name && join(this.dir, id, name);
  }

  read(id: string): { attachment: Attachment; data: Buffer } | undefined {
    const name = this.#nameOf(id);
    if (!name) return undefined;
    const data = readFileSync(join(this.dir, id, name));
    return { attachment: { id, name, size: data.length, type: typeOf(data) }, data };
  }

  /** Stores a file under a new id, or under `id` unless that is here already. It appears whole or not at all. */
  add(givenName: string, data: Buffer, id = randomBytes(8).toString('hex')): Attachment {
    const name = safeName(givenName);
    const fault = faultInSize(name, data.length);
    if (fault) throw new InputError(fault);
    const attachment = attachmentSchema.parse({ id, name, size: data.length, type: typeOf(data) });
    if (this.#nameOf(id)) return attachment;
    const partial = join(this.dir, `${id}.partial`);
    mkdirSync(partial, { recursive: true, mode: 0o700 });
    writeFileSync(join(partial, name), data, { mode: 0o600, flush: true });
    renameSync(partial, join(this.dir, id));
    return attachment;
  }

  /** Moves these files here, unless they are here already. */
  takeFrom(other: AttachmentFolder, files: readonly Attachment[]): void {
    for (const { id } of files.filter((file) => !this.#nameOf(file.id))) {
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      renameSync(join(other.dir, id), join(this.dir, id));
    }
  }

  remove(id: string): void {
    if (this.#nameOf(id)) rmSync(join(this.dir, id), { recursive: true, force: true });
  }

  removeAll(): void {
    rmSync(this.dir, { recursive: true, force: true });
  }

  /** Removes the uploads that have waited too long. */
  removeExpired(): void {
    for (const name of existsSync(this.dir) ? readdirSync(this.dir) : []) {
      const path = join(this.dir, name);
      if (Date.now() - statSync(path).mtimeMs > UPLOAD_KEPT_MS) rmSync(path, { recursive: true, force: true });
    }
  }

  #nameOf(id: string): string | undefined {
    if (!attachmentIdSchema.safeParse(id).success || !existsSync(join(this.dir, id))) return undefined;
    // The Finder adds this file to a folder that it shows.
    return readdirSync(join(this.dir, id)).sort((a, b) => Number(a === '.DS_Store') - Number(b === '.DS_Store'))[0];
  }
}
