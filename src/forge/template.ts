import { type Git, splitNul } from '../git/git.ts';

const MAX_CHARS = 10_000;

/** Where the forges look for a template, in any letter case. The first that exists is used. */
const PLACES = [
  /^\.gitlab\/merge_request_templates\/default\.md$/i,
  ...['.forgejo/', '.gitea/', '.github/', '', 'docs/'].map(
    (folder) => new RegExp(`^${folder.replace('.', '\\.')}pull_request_template(?:\\.md|\\.txt)?$`, 'i'),
  ),
];

/** The repository's template in that commit, which must be one that no agent has written. Empty if there is none. */
export async function readTemplate(git: Git, commit: string, type: string): Promise<string> {
  const folders = ['.', '.forgejo/', '.gitea/', '.github/', 'docs/', '.gitlab/merge_request_templates/'];
  const rows = splitNul(await git.run(['ls-tree', '-z', '--full-tree', commit, '--', ...folders]));
  const files = rows.filter((row) => row.startsWith('100')).map((row) => row.slice(row.indexOf('\t') + 1));
  const places = type === 'gitlab' ? PLACES : PLACES.slice(1);
  const [file] = places.flatMap((place) => files.filter((each) => place.test(each)));
  if (!file) return '';
  const text = await git.run(['cat-file', 'blob', `${commit}:${file}`]);
  return text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/^---\n(?:\w+:.*\n(?:[ -].*\n)*?)+---\n/, '')
    .slice(0, MAX_CHARS)
    .trim();
}
