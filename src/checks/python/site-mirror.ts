import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside, textOf } from '../workdir.ts';
import { type Redirect, redirectSource } from './redirect.ts';

// A mirror is a folder of links to the entries of one of the user's site folders. It differs from the original only
// where that would lead Python to the user's own copy of the project.

const isCode = (line: string) => /^import[ \t]/.test(line);

function link(target: string, path: string): void {
  if (!existsSync(target)) return;
  mkdirSync(dirname(path), { recursive: true });
  // On Windows, only links to folders can be made without a privilege.
  if (process.platform === 'win32' && statSync(target).isFile()) copyFileSync(target, path);
  else symlinkSync(target, path, 'junction');
}

/** A folder that holds hidden files is rebuilt without them, since other packages may share it as a namespace. */
function linkWithout(hidden: string[], from: string, to: string): void {
  const within = hidden.filter((path) => isInside(from, path));
  if (within.length === 0) link(from, to);
  else if (!within.includes(from) && existsSync(from)) {
    for (const name of readdirSync(from).filter((each) => each !== '__pycache__')) {
      linkWithout(within, join(from, name), join(to, name));
    }
  }
}

/** Each line of a `.pth` file is a comment, a line of code or a path. */
function redirectPth(site: string, text: string, redirect: Redirect): string {
  const redirectLine = (line: string) => {
    if (line.startsWith('#') || line.trim() === '') return line;
    return isCode(line) ? redirectSource(line, redirect) : redirect(resolve(site, line.trimEnd()));
  };
  return text.split('\n').map(redirectLine).join('\n');
}

/** The files of the modules that `.pth` files import at start-up. Editable installs keep their finders in these. */
function startUpModules(site: string, names: string[]): string[] {
  const lines = names.filter((name) => name.endsWith('.pth')).flatMap((name) => textOf(join(site, name)).split('\n'));
  return lines.filter(isCode).flatMap((line) => (line.match(/\w+/g) ?? []).map((word) => `${word}.py`));
}

/** `hidden` are the files of copies of the project that the user has installed. */
export function mirrorSite(site: string, mirror: string, redirect: Redirect, hidden: string[]): void {
  mkdirSync(mirror, { recursive: true });
  // With an `.egg-link`, pip would take the install for one that it may remove.
  const names = readdirSync(site).filter((name) => !/^__pycache__$|^\.|\.egg-link$/.test(name));
  const finders = new Set(startUpModules(site, names));
  for (const name of names) {
    const [from, to] = [join(site, name), join(mirror, name)];
    const moved = redirect(from);
    if (moved !== from) link(moved, to);
    else if (name.endsWith('.pth')) writeFileSync(to, redirectPth(site, textOf(from), redirect));
    else if (finders.has(name)) writeFileSync(to, redirectSource(textOf(from), redirect));
    else linkWithout(hidden, from, to);
  }
}
