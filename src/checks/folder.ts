import { posix } from 'node:path';
import type { Project } from '../core/base/project.ts';
import { splitNul } from '../git/git.ts';
import { gitSettings } from '../git/settings.ts';

/** The project's folder as it is in one commit. Paths are relative to it, and may start with `../`. */
export interface Folder {
  /** Every file in the folder, at any depth. */
  files: string[];
  has(path: string): boolean;
  isExecutable(path: string): boolean;
  /** The paths of the files of this name in the folder and in those above it, nearest first. */
  upwards(name: string): string[];
  /** The file's text, without a byte order mark and with LF line ends. Empty if there is no such file. */
  read(path: string): Promise<string>;
}

export const cleanText = (text: string): string => text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');

export async function folderAt(project: Project, commit: string): Promise<Folder> {
  const { git } = await gitSettings(project);
  const blobs = new Map<string, { mode: string; id: string }>();
  for (const entry of splitNul(await git.run(['ls-tree', '-rz', '--full-tree', commit]))) {
    const tab = entry.indexOf('\t');
    const [mode = '', type, id = ''] = entry.slice(0, tab).split(' ');
    if (type === 'blob') blobs.set(entry.slice(tab + 1), { mode, id });
  }
  const prefix = project.subdir ? `${project.subdir}/` : '';
  const blobAt = (path: string) => blobs.get(posix.normalize(prefix + path));
  const has = (path: string) => blobAt(path) !== undefined;
  return {
    files: [...blobs.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
    has,
    isExecutable: (path) => blobAt(path)?.mode === '100755',
    upwards: (name) =>
      prefix
        .split('/')
        .map((_, depth) => '../'.repeat(depth) + name)
        .filter(has),
    async read(path) {
      const blob = blobAt(path);
      return blob ? cleanText(await git.run(['cat-file', 'blob', blob.id])) : '';
    },
  };
}
