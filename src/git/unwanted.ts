import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { UnwantedFile } from '../core/base/outcomes.ts';
import { secretValues } from '../secrets/secrets.ts';
import { blobSizes, type FileChange, readBlob } from './changes.ts';
import { dotenvValues } from './copies.ts';
import { isAlwaysIgnored } from './files.ts';
import type { Worktree } from './worktree.ts';

// Files that must not land: those that no forge would take, and those that leak what `workspace.copy` brought.

/** GitHub and GitLab.com refuse a push with a larger file. */
const FORGE_BYTES = 100 * 2 ** 20;

/** Larger copied files are assumed to be data, and are not searched for secrets. */
const SECRET_FILE_BYTES = 2 ** 20;
/** A shorter file, such as `{}`, can equal another by chance. */
const DISTINCTIVE_BYTES = 16;

/** `name: value`, `name = value` and `"name": "value"`, as JSON, YAML, TOML, INI and npmrc files have them. */
const ASSIGNMENT = /([\w.-]{1,100})["']?[ \t]*[:=][ \t]*["']?([^\s"',]{8,4096})/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)/g;

interface PrivateFile {
  path: string;
  content: Buffer;
  secrets: string[];
}

function secretsIn(file: string, text: string): string[] {
  const assigned = Array.from(text.matchAll(ASSIGNMENT), ([, name = '', value]) => secretValues({ [name]: value }));
  // The first line of a key is much the same for all keys of its type.
  const keyLines = Array.from(
    text.matchAll(PRIVATE_KEY),
    ([, body = '']) => body.match(/[\w+/]{60,}/g)?.slice(1) ?? [],
  );
  return [...new Set([...secretValues(dotenvValues(file)), ...assigned.flat(), ...keyLines.flat()])];
}

/** The originals are read, because an agent may have moved or changed its copies. */
function privateFiles({ record, project }: Worktree): PrivateFile[] {
  return record.copied.flatMap((path) => {
    const file = join(project.root, path);
    const stat = isAlwaysIgnored(path) ? undefined : statSync(file, { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > SECRET_FILE_BYTES) return [];
    const content = readFileSync(file);
    return { path, content, secrets: secretsIn(file, content.toString()) };
  });
}

/** A value that the repository holds already, such as the default in an example file, is no secret. */
async function isInCommit({ git }: Worktree, commit: string, text: string): Promise<boolean> {
  const { code, stderr } = await git.tryRun(['grep', '--quiet', '--fixed-strings', '-f', '-', commit, '--'], text);
  if (code > 1) throw new Error(`git grep failed: ${stderr.trim()}`);
  return code === 0;
}

async function leakIn(tree: Worktree, base: string, change: FileChange, sources: PrivateFile[]) {
  const content = await readBlob(tree.git, change.blob);
  for (const source of sources) {
    if (change.status === 'added' && content.length >= DISTINCTIVE_BYTES && content.equals(source.content)) {
      return `is a copy of ${source.path}, which is private and may hold secrets`;
    }
    for (const secret of source.secrets) {
      if (content.includes(secret) && !(await isInCommit(tree, base, secret)))
        return `holds a secret from ${source.path}`;
    }
  }
  return undefined;
}

export async function unwantedFiles(tree: Worktree, base: string, changes: FileChange[]): Promise<UnwantedFile[]> {
  const written = changes.filter(({ status, isSubmodule }) => status !== 'deleted' && !isSubmodule);
  const sizes = await blobSizes(
    tree.git,
    written.flatMap(({ blob, oldBlob }) => [blob, oldBlob]),
  );
  const sizeOf = (id: string) => sizes.get(id) ?? 0;
  const sources = privateFiles(tree);
  const unwanted: UnwantedFile[] = [];
  for (const change of written) {
    const { path, blob, oldBlob } = change;
    if (sizeOf(blob) > FORGE_BYTES) {
      const why = `holds ${Math.ceil(sizeOf(blob) / 2 ** 20)} MiB, and forges refuse a file of over 100 MiB`;
      if (sizeOf(oldBlob) <= FORGE_BYTES) unwanted.push({ path, why });
      continue;
    }
    const why = sources.length > 0 && (await leakIn(tree, base, change, sources));
    if (why) unwanted.push({ path, why });
  }
  return unwanted;
}
