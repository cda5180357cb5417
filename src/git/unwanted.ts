import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { UnwantedFile } from '../core/base/outcomes.ts';
import { secretValues } from '../secrets/secrets.ts';
import { blobSizes, type FileChange, readBlob } from './changes.ts';
import { dotenvValues } from './copies.ts';
import { isAlwaysIgnored, pathInside } from './files.ts';
import type { Worktree } from './worktree.ts';

// Files that must not land: those too large for a forge, those that leak a `workspace.copy` file, and links into our
// worktrees.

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

/** Whether a commit has a file with exactly this content, as when `.env` is a copy of `.env.example`. */
async function hasFileWith({ git }: Worktree, commit: string, content: Buffer): Promise<boolean> {
  const blob = await git.run(['hash-object', '--stdin'], content);
  return (await git.run(['ls-tree', '-r', '--full-tree', commit])).includes(blob);
}

async function leakOf(tree: Worktree, base: string, change: FileChange, source: PrivateFile, content: Buffer) {
  const holdsWholeFile = source.content.length >= DISTINCTIVE_BYTES && content.includes(source.content);
  if (holdsWholeFile && !(await hasFileWith(tree, base, source.content))) {
    const wasThere = (await readBlob(tree.git, change.oldBlob)).includes(source.content);
    const verb = content.equals(source.content) ? 'is' : 'holds';
    if (!wasThere) return `${verb} a copy of ${source.path}, which is private and may hold secrets`;
  }
  for (const secret of source.secrets) {
    if (content.includes(secret) && !(await isInCommit(tree, base, secret)))
      return `holds a secret from ${source.path}`;
  }
  return undefined;
}

/** The checks would follow such a link into an agent's folder and pass, but in a clone it leads nowhere. */
function isLinkIntoWorktree({ root }: Worktree, target: string): boolean {
  return isAbsolute(target) && pathInside(dirname(root), target) !== undefined;
}

/** Why a file's content must not land, if there is a reason. */
async function objectionTo(tree: Worktree, base: string, change: FileChange, sources: PrivateFile[]) {
  if (sources.length === 0 && !change.isSymlink) return undefined;
  const content = await readBlob(tree.git, change.blob);
  if (change.isSymlink && isLinkIntoWorktree(tree, content.toString())) {
    return 'is a link to an absolute path in a worktree, which no clone has';
  }
  for (const source of sources) {
    const leak = await leakOf(tree, base, change, source, content);
    if (leak) return leak;
  }
  return undefined;
}

export async function unwantedFiles(tree: Worktree, base: string, changes: FileChange[]): Promise<UnwantedFile[]> {
  const written = changes.filter(({ status, isSubmodule }) => status !== 'deleted' && !isSubmodule);
  const blobs = written.flatMap(({ blob, oldBlob }) => [blob, oldBlob]);
  const sizes = await blobSizes(tree.git, blobs);
  const sizeOf = (id: string) => sizes.get(id) ?? 0;
  const sources = privateFiles(tree);
  const unwanted: UnwantedFile[] = [];
  for (const change of written) {
    const { path, blob, oldBlob } = change;
    if (sizeOf(blob) <= FORGE_BYTES) {
      const why = await objectionTo(tree, base, change, sources);
      if (why) unwanted.push({ path, why });
    } else if (sizeOf(oldBlob) <= FORGE_BYTES) {
      const why = `holds ${Math.ceil(sizeOf(blob) / 2 ** 20)} MiB, and forges refuse a file of over 100 MiB`;
      unwanted.push({ path, why });
    }
  }
  return unwanted;
}
