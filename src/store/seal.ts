import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

/** Encrypts with a key that is kept outside the database, so that a copy of the database holds no secret. */
export class Seal {
  readonly #keyFile: string;

  constructor(keyFile: string) {
    this.#keyFile = keyFile;
  }

  close(text: string): string {
    if (!existsSync(this.#keyFile)) {
      writeFileSync(`${this.#keyFile}.new`, randomBytes(32), { mode: 0o600, flush: true });
      renameSync(`${this.#keyFile}.new`, this.#keyFile);
    }
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', readFileSync(this.#keyFile), nonce);
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
  }

  /** Nothing, if the key is gone or is another. */
  open(sealed: string): string | undefined {
    try {
      const bytes = Buffer.from(sealed, 'base64');
      const cipher = createDecipheriv('aes-256-gcm', readFileSync(this.#keyFile), bytes.subarray(0, 12));
      return Buffer.concat([
        cipher.setAuthTag(bytes.subarray(12, 28)).update(bytes.subarray(28)),
        cipher.final(),
      ]).toString();
    } catch {
      return undefined;
    }
  }
}
