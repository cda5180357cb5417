import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { cp, rename } from 'node:fs/promises';
import { join } from 'node:path';

/** Git LFS names each object by the SHA-256 of its content, below two levels of folders. */
const OBJECT = /^[\da-f]{2}[\\/][\da-f]{2}[\\/]([\da-f]{64})$/;

async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}

/** Copies the LFS objects that one git folder has and another lacks, since a fetch brings only their pointers. */
export async function copyLfsObjects(fromGitDir: string, toGitDir: string): Promise<void> {
  const [from, to] = [join(fromGitDir, 'lfs/objects'), join(toGitDir, 'lfs/objects')];
  if (!existsSync(from)) return;
  for (const name of readdirSync(from, { recursive: true, encoding: 'utf8' })) {
    const id = OBJECT.exec(name)?.[1];
    if (!id || existsSync(join(to, name)) || (await digestOf(join(from, name))) !== id) continue;
    // Git LFS trusts any file with an object's name, so a partial copy must not have that name.
    const draft = join(to, `${name}.${randomUUID()}`);
    await cp(join(from, name), draft, { dereference: true });
    await rename(draft, join(to, name));
  }
}
