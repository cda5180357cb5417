import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { textOf } from '../workdir.ts';
import { normalizedName } from './pyproject.ts';
import { realPathOf } from './redirect.ts';

/** One installed package, as its `.dist-info` or `.egg-info` folder describes it. */
export interface Distribution {
  name: string;
  /** The folder that describes it. */
  info: string;
  /** The folder that it was installed from, if it did not come from an index or an archive. */
  source?: string;
  editable: boolean;
}

const originSchema = z.object({
  url: z.string().startsWith('file:'),
  dir_info: z.object({ editable: z.boolean().default(false) }),
});

function originOf(info: string): Pick<Distribution, 'source' | 'editable'> {
  try {
    const { url, dir_info } = originSchema.parse(JSON.parse(textOf(join(info, 'direct_url.json'))));
    return { source: realPathOf(fileURLToPath(url)), editable: dir_info.editable };
  } catch {
    // Most packages come from an index, and have no such file.
    return { editable: false };
  }
}

export const distributionsIn = (site: string): Distribution[] =>
  readdirSync(site)
    .filter((entry) => /\.(dist|egg)-info$/.test(entry))
    .map((entry) => {
      const info = join(site, entry);
      const name = normalizedName(entry.replace(/(-.*)?\.(dist|egg)-info$/, ''));
      return { name, info, ...originOf(info) };
    });

/** The absolute paths of the files that a distribution has installed, apart from its description. */
export function filesOf({ info }: Distribution): string[] {
  const recorded = [...textOf(join(info, 'RECORD')).matchAll(/^"?(.+?)"?,[^,]*,[^,]*$/gm)].map(([, path = '']) => path);
  const topLevel = (textOf(join(info, 'top_level.txt')).match(/\S+/g) ?? []).flatMap((name) => [name, `${name}.py`]);
  return (recorded.length > 0 ? recorded : topLevel)
    .map((path) => join(info, '..', path))
    .filter((path) => !path.startsWith(info));
}

/** The programs that a distribution has put in its environment's `bin` folder. */
export const programsOf = ({ info }: Distribution): string[] =>
  (textOf(join(info, 'RECORD')).match(/^(\.\.\/)+bin\/[^/,\n]+(?=,)/gm) ?? []).map((path) => join(info, '..', path));

/** A distribution's console scripts, each with its `module:function`. */
export function consoleScriptsOf({ info }: Distribution): [name: string, target: string][] {
  const section = /^\[console_scripts\]\n((?:(?!\[).*\n?)*)/m.exec(textOf(join(info, 'entry_points.txt')))?.[1] ?? '';
  const entries = section.matchAll(/^\s*(\w[\w.+-]*)\s*=\s*([\w.]+\s*:\s*[\w.]+)/gm);
  return [...entries].map(([, name = '', target = '']) => [name, target.replace(/\s/g, '')]);
}
