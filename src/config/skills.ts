import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../core/base/errors.ts';
import { dirOf, type Project } from '../core/base/project.ts';
import { oneLine } from '../core/base/text.ts';
import { readFrontMatter } from './front-matter.ts';

export interface Skill {
  name: string;
  description: string;
  file: string;
  body: string;
}

const entriesIn = (dir: string) => (existsSync(`${dir}/`) ? readdirSync(dir, { withFileTypes: true }) : []);

/** Each skill is a folder with a `SKILL.md`, or one Markdown file. */
function skillFiles(dir: string): [name: string, file: string][] {
  return entriesIn(dir).flatMap((entry): [string, string][] => {
    const path = join(dir, entry.name);
    if (entry.isFile()) return /^(?!readme\.).*\.md$/i.test(entry.name) ? [[entry.name.slice(0, -3), path]] : [];
    const main = entry.isDirectory() && readdirSync(path).find((name) => name.toLowerCase() === 'skill.md');
    return main ? [[entry.name, join(path, main)]] : [];
  });
}

/** Reads the skills in the user's checkout as it is now. For each that can't be read, `faults` has a message. */
export function readSkills(project: Project): { skills: Skill[]; faults: string[] } {
  const skills = new Map<string, Skill>();
  const faults: string[] = [];
  for (const [folder, file] of [...new Set([project.root, dirOf(project)])].flatMap((dir) =>
    skillFiles(join(dir, '.github', 'skills')),
  )) {
    try {
      const { fields, body } = readFrontMatter(file);
      const name = oneLine(String(fields.name ?? folder), 100);
      const description = String(fields.description ?? body.split('\n').find((row) => /^[^#\s]/.test(row)) ?? '');
      skills.set(name.toLowerCase(), { name, description, file, body });
    } catch (error) {
      faults.push(`The skill in ${file} is not offered: ${oneLine(messageOf(error), 200)}`);
    }
  }
  return { skills: [...skills.values()], faults };
}
