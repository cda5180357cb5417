import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { log } from '../log/log.ts';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts with a key that is kept outside the database, so that a copy of the database holds no secret. */
export class Cipher {
  readonly #keyFile: string;

  constructor(keyFile: string) {
    this.#keyFile = keyFile;
  }

  /** Returns the nonce, the authentication tag and the encrypted text, as base64. Creates the key file on first use. */
  encrypt(text: string): string {
    if (!existsSync(this.#keyFile)) writeFileAtomic.sync(this.#keyFile, randomBytes(32), { mode: 0o600 });
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', readFileSync(this.#keyFile), nonce);
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
  }

  /** Returns undefined if the key file is missing or holds a different key. */
  decrypt(encrypted: string): string | undefined {
    try {
      const bytes = Buffer.from(encrypted, 'base64');
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const tag = bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES);
      const body = bytes.subarray(NONCE_BYTES + TAG_BYTES);
      const decipher = createDecipheriv('aes-256-gcm', readFileSync(this.#keyFile), nonce).setAuthTag(tag);
      return Buffer.concat([decipher.update(body), decipher.final()]).toString();
    } catch (error) {
      log.error('decrypting an event failed', error);
      return undefined;
    }
  }
}
